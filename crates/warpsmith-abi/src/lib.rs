//! What Warpsmith's macros, device crate, compiler and runtime must agree on, written once.
//!
//! - [`Kind`] lists the kinds of kernel parameter, and what each becomes in PTX. A kernel builds each
//!   from some [`Part`]s.
//! - [`description`] has the statics through which the macros describe a kernel to the compiler.
//! - [`symbol!`] gives the names by which the compiler finds things in the bitcode.
//! - [`operations`](mod@operations) is the table of all that a GPU can do and Rust has no word for.
//!
//! This crate's interface is internal to Warpsmith.
#![no_std]

pub mod description;
mod kind;
pub mod operations;
mod part;
mod symbols;

pub use self::kind::Kind;
pub use self::part::{Class, Part};
pub use self::symbols::{BITCODE_RUN, DRIVER_FUNCTIONS};
