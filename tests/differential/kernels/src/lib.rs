//! The differential cases.
#![no_std]
#![cfg_attr(all(target_arch = "nvptx64", feature = "language"), feature(f16))]

#[cfg(any(feature = "formatting", feature = "language"))]
extern crate alloc;

#[cfg(feature = "crates")]
pub mod crates;
#[cfg(feature = "formatting")]
pub mod formatting;
#[cfg(feature = "language")]
pub mod language;
