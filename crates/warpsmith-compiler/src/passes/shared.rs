//! Without this, shared arrays would be in global memory.
//!
//! While the optimiser runs they are external variables in the generic address space. There it knows
//! that they are distinct and not null, and assumes nothing about what other threads do to them.

use crate::llvm::{Linkage, Module, Value, space};

/// What the name of a static array starts with, until it is placed.
const STATIC: &str = "__warpsmith_shared.";
const DYNAMIC: &str = "__warpsmith_shared_dynamic";
/// What every array is aligned to at the least, so that it can be accessed 16 bytes at a time.
const ALIGN: u64 = 16;

/// A new array, padded to its alignment.
pub(super) fn add_static(module: &Module, name: &str, size: u64, align: u64) -> Value {
    let ty = module.context.bytes(size.max(1).next_multiple_of(ALIGN));
    let variable = module.add_variable(&format!("{STATIC}{name}."), ty, 0);
    variable.set_alignment(align.max(ALIGN));
    variable
}

/// The start of the memory whose size the launch gives.
pub(super) fn dynamic(module: &Module, align: u64) -> Value {
    let variable = module
        .variable(DYNAMIC)
        .unwrap_or_else(|| module.add_variable(DYNAMIC, module.context.bytes(0), 0));
    variable.set_alignment(variable.alignment().max(align).max(ALIGN));
    variable
}

/// Whether `value` is an array that has not been placed yet.
pub(crate) fn is_array(value: Value) -> bool {
    value.is_variable() && (value.name().starts_with(STATIC) || value.name() == DYNAMIC)
}

/// Moves the arrays to shared memory.
pub(crate) fn place(module: &Module) {
    let arrays = module.variables().into_iter().filter(|&variable| is_array(variable));
    for old in arrays.filter(|variable| variable.is_declaration()) {
        let (name, ty) = (old.name(), old.content_type());
        let new = module.add_variable("", ty, space::SHARED);
        new.set_alignment(old.alignment());
        if name != DYNAMIC {
            new.set_initializer(ty.undefined());
            new.set_linkage(Linkage::Internal);
        }
        old.replace(new.cast_address(old.ty()));
        // The emulator's reports show this name. LLVM may have added a number to it.
        let own = name.strip_prefix(STATIC).and_then(|rest| rest.split('.').next());
        new.set_name(&own.map_or(name.clone(), |own| format!("{own}$shared")));
    }
}
