//! A warp in groups of neighbouring lanes.

use super::{ALL, LAST, SIZE, lane, words};
use crate::{DeviceCopy, group, sys, thread};

/// A group of `N` neighbouring lanes, where `N` is 2, 4, 8, 16 or 32.
///
/// It has the operations of a [warp](super), which only the group's own lanes must reach together. It is
/// also a [`Group`](crate::Group), so a view can give each group its own elements. The launch refuses a
/// block whose size is not a multiple of 32.
///
/// ```
/// use warpsmith_device::{Disjoint, Lanes, Segments, kernel};
///
/// /// Adds up each of many short rows, with 8 lanes for a row.
/// #[kernel]
/// pub fn row_sums(rows: Segments<f32>, sums: Disjoint<f32, Lanes<8>>) {
///     for (i, sum) in sums {
///         let row = rows.segment(i);
///         let mine: f32 = Lanes::<8>::stride(row.len()).map(|k| row[k]).sum();
///         sum.set(Lanes::<8>::reduce(mine, |a, b| a + b));
///     }
/// }
/// ```
#[derive(Clone, Copy, Debug)]
#[doc(alias("tiled_partition", "thread_block_tile", "width"))]
pub enum Lanes<const N: u32> {}

/// Defines a shuffle, given its marker's operands for the source lane and the limit.
macro_rules! shuffles {
    ($($(#[$doc:meta])* $name:ident($param:ident) = $source:expr, $limit:expr;)*) => {$(
        $(#[$doc])*
        #[inline(always)]
        pub fn $name<T: DeviceCopy>(value: T, $param: u32) -> T {
            // The upper byte of the limit cuts the warp into groups.
            let (mask, limit) = (Self::mask(), const { (SIZE - N) << 8 | $limit });
            // SAFETY: all words come from one lane of the group, which is at this call.
            unsafe { words::map(value, |word| sys::$name(mask, word, $source, limit)) }
        }
    )*};
}

impl<const N: u32> Lanes<N> {
    /// The number of lanes in a group.
    pub const SIZE: u32 = {
        assert!(N.is_power_of_two() && 2 <= N && N <= SIZE, "a group has 2, 4, 8, 16 or 32 lanes");
        N
    };

    #[inline(always)]
    fn mask() -> u32 {
        if const { Self::SIZE == SIZE } { ALL } else { sys::group_mask(N) }
    }

    /// The thread's place in its group, from 0 to `N - 1`.
    #[inline(always)]
    pub fn rank() -> u32 {
        if const { Self::SIZE == SIZE } { lane() } else { lane() % N }
    }

    /// The group's number in its block.
    #[inline(always)]
    pub fn index() -> u32 {
        thread::rank() / Self::SIZE
    }

    /// This thread's share of `0..len`: the indices from its rank, in steps of `N`.
    #[inline(always)]
    pub fn stride(len: usize) -> impl Iterator<Item = usize> + Clone {
        sys::require_whole_warps();
        group::stride::<Self>(len)
    }

    /// Waits for the group, and makes its earlier writes visible within it.
    #[inline(always)]
    pub fn sync() {
        sys::warp_barrier(Self::mask());
    }

    /// Whether every lane of the group voted true.
    #[inline(always)]
    pub fn all(vote: bool) -> bool {
        sys::vote_all(Self::mask(), vote)
    }

    /// Whether any lane of the group voted true.
    #[inline(always)]
    pub fn any(vote: bool) -> bool {
        sys::vote_any(Self::mask(), vote)
    }

    /// A bit for each lane of the group that voted true. Bit 0 is that of rank 0.
    #[inline(always)]
    pub fn ballot(vote: bool) -> u32 {
        sys::ballot(Self::mask(), vote) >> (lane() / N * N)
    }

    shuffles! {
        /// The `value` of the lane whose rank is `from % N`.
        shuffle(from) = from, LAST;
        /// The `value` of the lane `by % 32` below this one; its own if the group has none.
        shuffle_up(by) = by, 0;
        /// The `value` of the lane `by % 32` above this one; its own if the group has none.
        shuffle_down(by) = by, LAST;
        /// The `value` of the lane whose rank is `(rank() ^ bits) % N`.
        shuffle_xor(bits) = if const { N == SIZE } { bits } else { bits % N }, LAST;
    }

    /// Combines the values of the group's lanes in order, and returns the result to each.
    ///
    /// `op` is called as in [`warp::reduce`](super::reduce).
    #[inline(always)]
    pub fn reduce<T: DeviceCopy>(value: T, op: impl Fn(T, T) -> T) -> T {
        Self::shuffle(Self::reduce_to_first(value, &op), 0)
    }

    /// As [`Self::reduce`], but the lanes' results are not known to be the same, so only the first counts.
    #[inline(always)]
    pub(crate) fn reduce_to_first<T: DeviceCopy>(mut value: T, op: &impl Fn(T, T) -> T) -> T {
        // Each step joins two adjacent runs, and the lanes of both make the same call. So `op` is under
        // no condition, and may itself use the whole group. If it commutes, LLVM drops the choice.
        for step in 0..N.ilog2() {
            let other = Self::shuffle_xor(value, 1 << step);
            // SAFETY: this only puts `value` and `other` in order. Wherever the compiler proves that
            // `value` is uniform the two are equal, so the order makes no difference between lanes.
            let is_earlier = unsafe { sys::grid_agrees(lane() & 1 << step == 0) };
            value = op(
                words::select(is_earlier, value, other),
                words::select(is_earlier, other, value),
            );
        }
        value
    }

    /// Combines the values of the group's lanes up to and including this one, in order.
    ///
    /// `op` is called as in [`warp::reduce`](super::reduce).
    #[inline(always)]
    pub fn inclusive_scan<T: DeviceCopy>(mut value: T, op: impl Fn(T, T) -> T) -> T {
        for step in 0..N.ilog2() {
            let earlier = Self::shuffle_up(value, 1 << step);
            if Self::rank() >= 1 << step {
                value = op(earlier, value);
            }
        }
        value
    }
}
