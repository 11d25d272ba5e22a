//! Four `f32`s that move as one.

use warpsmith_device::Pod;

/// Four `f32`s, aligned so that loading or storing them is one instruction.
#[derive(Clone, Copy, Debug, Pod)]
#[repr(C, align(16))]
pub struct Quad(pub(super) [f32; 4]);

/// Whether every row of a matrix starts at a multiple of 16 bytes.
#[inline(always)]
pub(super) fn rows_are_aligned<T>(start: *const T, stride: usize) -> bool {
    (start.addr() | stride.wrapping_mul(size_of::<T>())).is_multiple_of(16)
}
