//! Warp operations among whichever lanes are running together.

use core::marker::PhantomData;

use bytemuck::Pod;

use super::{LAST, lane, words};
use crate::{DeviceCopy, sys};

/// The lanes of this warp that are here together. It may be any subset that includes this lane.
///
/// This may be called under any condition. Between the call and an operation on the group there
/// must be no condition that differs between lanes, which the compiler checks in a safe kernel.
#[doc(alias("__activemask", "coalesced_threads"))]
#[inline(always)]
pub fn active() -> Active {
    Active { mask: sys::active_mask(), thread: PhantomData }
}

/// A group of lanes, from [`active`].
#[derive(Clone, Copy, Debug)]
pub struct Active {
    mask: u32,
    thread: PhantomData<*const ()>,
}

impl Active {
    /// A bit for each lane in the group.
    #[inline(always)]
    pub fn mask(self) -> u32 {
        self.mask
    }

    /// The number of lanes in the group.
    #[inline(always)]
    pub fn size(self) -> u32 {
        self.mask.count_ones()
    }

    /// The number of the group's lanes that come before this one.
    #[inline(always)]
    pub fn rank(self) -> u32 {
        (self.mask & ((1 << lane()) - 1)).count_ones()
    }

    /// Waits for the group, and makes its earlier writes visible within it.
    #[inline(always)]
    pub fn sync(self) {
        sys::warp_barrier(self.mask);
    }

    /// Whether every lane of the group voted true.
    #[inline(always)]
    pub fn all(self, vote: bool) -> bool {
        sys::vote_all(self.mask, vote)
    }

    /// Whether any lane of the group voted true.
    #[inline(always)]
    pub fn any(self, vote: bool) -> bool {
        sys::vote_any(self.mask, vote)
    }

    /// A bit for each lane of the group that voted true.
    #[inline(always)]
    pub fn ballot(self, vote: bool) -> u32 {
        sys::ballot(self.mask, vote)
    }

    /// A bit for each lane of the group whose `value` has the same bytes as this lane's.
    #[inline(always)]
    pub fn match_any<T: Pod>(self, value: T) -> u32 {
        words::matching(self.mask, value)
    }

    /// The `value` of the lane whose [`rank`](Self::rank) is 0.
    #[inline(always)]
    pub fn broadcast<T: DeviceCopy>(self, value: T) -> T {
        let first = self.mask.trailing_zeros();
        // SAFETY: all words come from one lane, which is at this call.
        unsafe { words::map(value, |word| sys::shuffle(self.mask, word, first, LAST)) }
    }

    /// The `value` of lane `from` of the warp; `None` if that lane is not in the group.
    #[inline(always)]
    pub fn shuffle<T: DeviceCopy>(self, value: T, from: u32) -> Option<T> {
        let member = from <= LAST && self.mask >> from & 1 != 0;
        // Reading a lane outside the mask is undefined, so read our own instead.
        let from = if member { from } else { lane() };
        // SAFETY: all words come from one lane, which is at this call.
        member.then_some(unsafe {
            words::map(value, |word| sys::shuffle(self.mask, word, from, LAST))
        })
    }
}
