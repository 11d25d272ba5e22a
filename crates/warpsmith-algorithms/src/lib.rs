//! Reduce, scan, select and sort: the bodies of kernels, for parallel iterators and for `warpsmith-ops`.
//! This crate is not for users, and not stable.
//!
//! Each function is called by every thread of a launch with one-dimensional blocks of whole warps. It reaches
//! memory through a [`Store`], and other blocks through a [`Board`]. For `Pod` types these are cells and
//! atomics. For other types, a caller may rely on what each function says of its accesses: none of them races,
//! and none reads what has not been written, whatever the caller's closures return.
//!
//! Some blocks wait for blocks of a lower rank, so those must have started. GPUs and the emulator start blocks
//! in that order.
//!
//! A *span* is the part of the input that a warp takes at a time. It has `V` *rows*, and a row has a *chunk*
//! of `N` neighbouring elements for each lane. A block's spans make a *tile*.
#![no_std]
#![forbid(unsafe_code)]
#![allow(clippy::needless_range_loop, reason = "constant indices keep arrays in registers")]

mod board;
mod key;
pub mod merge;
mod monoid;
pub mod radix;
pub mod reduce;
pub mod scan;
pub mod select;
pub mod stages;
mod store;

pub use crate::board::{Board, Plain, Wire, board_len};
pub use crate::key::RadixKey;
pub use crate::monoid::{Count, Monoid, fold};
pub use crate::store::{Store, specialised};

/// The lanes of a warp.
pub const LANES: usize = warpsmith_device::warp::SIZE as usize;
