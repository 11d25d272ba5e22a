//! Writes the code that the macros stand for.
//!
//! Generated `unsafe` has call-site spans, so that it passes a user's `forbid(unsafe_code)`. The
//! user's expressions never go inside it.

mod fields;
pub(crate) mod kernel;
pub(crate) mod pod;
pub(crate) mod statics;
pub(crate) mod unroll;
