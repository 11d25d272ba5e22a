//! Runs the [parallel iterators](crate::par): as kernels around `warpsmith-algorithms`, or as native code.
//!
//! The iterators and the algorithms are safe Rust. This is the part between them, and its `unsafe` does two
//! things that no kernel parameter offers.
//!
//! - It gives closures rayon's item types. A `&'a T` has the lifetime of the host's borrow, but on a GPU it may
//!   point to a thread's own copy, which was loaded with its neighbours. No such reference outlives its element:
//!   all that leaves a chain is checked to hold no pointer, and a closure can capture nothing that could keep one.
//! - It lets the algorithms scatter types that are not `Pod`. They promise that no access races or reads what
//!   is unwritten, and the tests run them under the emulator's checks for both.
#![allow(clippy::needless_range_loop, reason = "constant indices keep arrays in registers")]

#[cfg(feature = "emulator")]
mod cpu;
mod elements;
mod extreme;
mod for_each;
mod job;
mod merge;
mod radix;
mod raw;
mod reduce;
mod results;
mod scan;
mod scratch;
mod select;
mod sort;
mod source;
mod span;
mod totals;

pub(crate) use self::elements::{Chunks, ChunksMut, Elements, ElementsMut};
pub(crate) use self::extreme::{Extreme, Lender};
pub(crate) use self::for_each::Collect;
pub(crate) use self::merge::sort_by;
pub(crate) use self::radix::{sort, sort_by_key};
pub(crate) use self::reduce::{Fold, Reduce, Search};
pub(crate) use self::results::{Compacts, End, Fills, wait};
pub(crate) use self::scan::{Prefixes, Runs};
pub(crate) use self::scratch::Scratch;
pub(crate) use self::select::Select;
pub use self::source::Integer;
pub(crate) use self::source::{Indices, Input, Range, Source};
