//! Differential cases for the language, `core` and `alloc`. Each module is one kernel.
//!
//! The native side has overflow checks and a kernel has none, so no case overflows by accident.

pub mod atomics;
pub mod bits;
pub mod calls;
pub mod enums;
pub mod extremes;
pub mod floats;
pub mod halves;
pub mod heap;
pub mod indices;
pub mod integers;
pub mod iterators;
pub mod layout;
pub mod narrow;
pub mod panics;
pub mod slices;
pub mod text;

/// Every group of this module.
#[cfg(not(target_arch = "nvptx64"))]
pub const GROUPS: &[&differential_case::Group] = &[
    &atomics::GROUP,
    &bits::GROUP,
    &calls::GROUP,
    &enums::GROUP,
    &extremes::shorts::GROUP,
    &extremes::words::GROUP,
    &floats::double::GROUP,
    &floats::single::GROUP,
    &halves::GROUP,
    &heap::GROUP,
    &indices::GROUP,
    &integers::i8s::GROUP,
    &integers::i16s::GROUP,
    &integers::i32s::GROUP,
    &integers::i64s::GROUP,
    &integers::i128s::GROUP,
    &integers::u8s::GROUP,
    &integers::u16s::GROUP,
    &integers::u32s::GROUP,
    &integers::u64s::GROUP,
    &integers::u128s::GROUP,
    &iterators::GROUP,
    &layout::GROUP,
    &narrow::bytes::GROUP,
    &narrow::halves::GROUP,
    &panics::GROUP,
    &slices::GROUP,
    &text::GROUP,
];
