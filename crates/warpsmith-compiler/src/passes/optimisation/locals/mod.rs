//! Passes for the arrays that stay in local memory, because the program indexes them with variables.

mod accesses;
pub(crate) mod fills;
pub(crate) mod small_arrays;
pub(crate) mod stacks;
