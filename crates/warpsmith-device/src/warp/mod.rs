//! The 32 threads of a warp, and what they do together.
//!
//! All 32 lanes must reach the same call of an operation here. In a safe kernel the compiler
//! proves this, and the launch refuses a block whose size is not a multiple of 32. Under a
//! condition that differs between lanes, use [`active`]. For a part of a warp, use [`Lanes`].

mod active;
mod lanes;
mod words;

use bytemuck::Pod;

pub use self::active::{Active, active};
pub use self::lanes::Lanes;
use crate::{DeviceCopy, Warp, group, sys, thread};

/// The number of lanes in a warp.
#[doc(alias = "warpSize")]
pub const SIZE: u32 = 32;

const ALL: u32 = u32::MAX;
const LAST: u32 = SIZE - 1;

/// The whole warp.
pub(crate) type Whole = Lanes<SIZE>;

/// The thread's place in its warp, from 0 to 31.
#[inline(always)]
pub fn lane() -> u32 {
    sys::lane()
}

/// The warp's number in its block.
#[inline(always)]
pub fn index() -> u32 {
    thread::rank() / SIZE
}

/// This thread's share of `0..len`: the indices from its lane, in steps of 32.
#[inline(always)]
pub fn stride(len: usize) -> impl Iterator<Item = usize> + Clone {
    sys::require_whole_warps();
    group::stride::<Warp>(len)
}

/// Waits for the whole warp, and makes its earlier writes visible within it.
#[doc(alias = "__syncwarp")]
#[inline(always)]
pub fn sync() {
    sys::warp_barrier(ALL);
}

/// Whether every lane voted true.
#[doc(alias = "__all_sync")]
#[inline(always)]
pub fn all(vote: bool) -> bool {
    sys::vote_all(ALL, vote)
}

/// Whether any lane voted true.
#[doc(alias = "__any_sync")]
#[inline(always)]
pub fn any(vote: bool) -> bool {
    sys::vote_any(ALL, vote)
}

/// A bit for each lane that voted true.
#[doc(alias = "__ballot_sync")]
#[inline(always)]
pub fn ballot(vote: bool) -> u32 {
    sys::ballot(ALL, vote)
}

/// A bit for each lane whose `value` has the same bytes as this lane's.
#[doc(alias = "__match_any_sync")]
#[inline(always)]
pub fn match_any<T: Pod>(value: T) -> u32 {
    words::matching(ALL, value)
}

/// Whether `value` has the same bytes in every lane.
#[doc(alias = "__match_all_sync")]
#[inline(always)]
pub fn match_all<T: Pod>(value: T) -> bool {
    all(match_any(value) == ALL)
}

/// The `value` of lane `from % 32`. If `from` is the same in all lanes, so is the result.
#[doc(alias("__shfl_sync", "broadcast"))]
#[inline(always)]
pub fn shuffle<T: DeviceCopy>(value: T, from: u32) -> T {
    Whole::shuffle(value, from)
}

/// The `value` of the lane `by % 32` below this one; its own if there is none.
#[doc(alias = "__shfl_up_sync")]
#[inline(always)]
pub fn shuffle_up<T: DeviceCopy>(value: T, by: u32) -> T {
    Whole::shuffle_up(value, by)
}

/// The `value` of the lane `by % 32` above this one; its own if there is none.
#[doc(alias = "__shfl_down_sync")]
#[inline(always)]
pub fn shuffle_down<T: DeviceCopy>(value: T, by: u32) -> T {
    Whole::shuffle_down(value, by)
}

/// The `value` of lane `(lane() ^ bits) % 32`.
#[doc(alias = "__shfl_xor_sync")]
#[inline(always)]
pub fn shuffle_xor<T: DeviceCopy>(value: T, bits: u32) -> T {
    Whole::shuffle_xor(value, bits)
}

/// Combines the values of all lanes in order, and returns the result to each.
///
/// `op` must be associative. Its operands are always the totals of two adjacent runs of lanes, the
/// earlier one first. Several lanes may make the same call.
#[doc(alias = "__reduce_add_sync")]
#[inline(always)]
pub fn reduce<T: DeviceCopy>(value: T, op: impl Fn(T, T) -> T) -> T {
    Whole::reduce(value, op)
}

/// Combines the values of the lanes up to and including this one, in order.
///
/// `op` is called as in [`reduce`].
#[inline(always)]
pub fn inclusive_scan<T: DeviceCopy>(value: T, op: impl Fn(T, T) -> T) -> T {
    Whole::inclusive_scan(value, op)
}
