//! Shared arrays, before the `shared` pass places them.
//!
//! While the optimiser runs they are external variables in the generic address space. There it knows
//! that they are distinct and not null, and assumes nothing about what other threads do to them.

use warpsmith_abi::symbol;

use crate::llvm::{Module, Value};

/// What the name of a static array starts with.
const STATIC: &str = "__warpsmith_shared.";
const DYNAMIC: &str = symbol!(dynamic_shared);
/// What every array is aligned to at the least, so that it can be accessed 16 bytes at a time.
const ALIGN: u64 = 16;

/// A new array, padded to its alignment.
pub(crate) fn add_static(module: &Module, name: &str, size: u64, align: u64) -> Value {
    let ty = module.context.bytes(size.max(1).next_multiple_of(ALIGN));
    let variable = module.add_variable(&format!("{STATIC}{name}."), ty, 0);
    variable.set_alignment(align.max(ALIGN));
    variable
}

/// The start of the memory whose size the launch gives.
pub(crate) fn dynamic(module: &Module, align: u64) -> Value {
    let variable = module
        .variable(DYNAMIC)
        .unwrap_or_else(|| module.add_variable(DYNAMIC, module.context.bytes(0), 0));
    variable.set_alignment(variable.alignment().max(align).max(ALIGN));
    variable
}

pub(crate) fn is_array(value: Value) -> bool {
    value.is_variable() && (value.name().starts_with(STATIC) || value.name() == DYNAMIC)
}

/// The name that was given to a static array, to which LLVM may have added a number.
pub(crate) fn static_name(array: Value) -> Option<String> {
    Some(array.name().strip_prefix(STATIC)?.split('.').next()?.to_owned())
}
