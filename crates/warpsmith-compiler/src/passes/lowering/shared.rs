//! Without this, shared arrays would be in global memory.
//!
//! While the optimiser runs they are external variables in the generic address space. There it knows
//! that they are distinct and not null, and assumes nothing about what other threads do to them.

use crate::llvm::{Linkage, Module, Value, space};
use crate::markers::{DYNAMIC_SHARED, STATIC_SHARED, is_shared_array};

/// What every array is aligned to at the least, so that it can be accessed 16 bytes at a time.
const ALIGN: u64 = 16;

/// A new array, padded to its alignment.
pub(super) fn add_static(module: &Module, name: &str, size: u64, align: u64) -> Value {
    let ty = module.context.bytes(size.max(1).next_multiple_of(ALIGN));
    let variable = module.add_variable(&format!("{STATIC_SHARED}{name}."), ty, 0);
    variable.set_alignment(align.max(ALIGN));
    variable
}

/// The start of the memory whose size the launch gives.
pub(super) fn dynamic(module: &Module, align: u64) -> Value {
    let variable = module
        .variable(DYNAMIC_SHARED)
        .unwrap_or_else(|| module.add_variable(DYNAMIC_SHARED, module.context.bytes(0), 0));
    variable.set_alignment(variable.alignment().max(align).max(ALIGN));
    variable
}

/// Moves the arrays to shared memory.
pub(crate) fn place(module: &Module) {
    let arrays = module.variables().into_iter().filter(|&variable| is_shared_array(variable));
    for old in arrays.filter(|variable| variable.is_declaration()) {
        let (name, ty) = (old.name(), old.content_type());
        let new = module.add_variable("", ty, space::SHARED);
        new.set_alignment(old.alignment());
        if name != DYNAMIC_SHARED {
            new.set_initializer(ty.undefined());
            new.set_linkage(Linkage::Internal);
        }
        old.replace(new.cast_address(old.ty()));
        // The emulator's reports show this name. LLVM may have added a number to it.
        let own = name.strip_prefix(STATIC_SHARED).and_then(|rest| rest.split('.').next());
        new.set_name(&own.map_or(name.clone(), |own| format!("{own}$shared")));
    }
}
