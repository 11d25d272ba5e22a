//! Without this, shared arrays would be in global memory.
//!
//! While the optimiser runs they are external variables in the generic address space. There it knows
//! that they are distinct and not null, and assumes nothing about what other threads do to them.

use crate::llvm::{Linkage, Module, Value, space};

const STATIC: &str = "__warpsmith_shared";
const DYNAMIC: &str = "__warpsmith_shared_dynamic";
/// What every array is aligned to at the least, so that it can be accessed 16 bytes at a time.
const ALIGN: u64 = 16;

/// A new array, padded to its alignment.
pub(super) fn add_static(module: &Module, size: u64, align: u64) -> Value {
    let variable =
        module.add_variable(STATIC, module.context.bytes(size.max(1).next_multiple_of(ALIGN)), 0);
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

/// Moves the arrays to shared memory.
pub(crate) fn place(module: &Module) {
    let arrays =
        module.variables().into_iter().filter(|variable| variable.name().starts_with(STATIC));
    for old in arrays.filter(|variable| variable.is_declaration()) {
        let (name, ty) = (old.name(), old.content_type());
        let new = module.add_variable("", ty, space::SHARED);
        new.set_alignment(old.alignment());
        if name != DYNAMIC {
            new.set_initializer(ty.undefined());
            new.set_linkage(Linkage::LLVMInternalLinkage);
        }
        old.replace(new.cast_address(old.ty()));
        new.set_name(&name);
    }
}
