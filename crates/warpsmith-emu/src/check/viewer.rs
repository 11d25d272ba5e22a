//! Asks the order whether an earlier access comes before a warp's current one.

use super::clock::Clock;
use super::knowledge::{Knowledge, WarpOrder};
use super::order::BlockOrder;
use super::stamp::{Layout, Stamp};
use crate::exec::Scope;

impl BlockOrder {
    /// The stamp that lane 0 of `warp` would give an access now.
    #[inline(always)]
    pub(super) fn stamp(&self, warp: usize, site: u32) -> Stamp {
        self.layout.stamp(self.time, site, (self.number, warp))
    }

    #[inline(always)]
    pub(super) fn viewer(&self, warp: usize, site: u32) -> Viewer<'_> {
        let Self { layout, .. } = *self;
        Viewer {
            stamp: self.stamp(warp, site),
            layout,
            masks: [layout.rank_mask(), layout.block_mask()],
            bounds: [self.warps[warp].floor, self.floor].map(|time| layout.bound(time)),
            has_clocks: !(self.common.acquired.is_empty() && self.warps[warp].groups.is_empty()),
            common: &self.common,
            warp: &self.warps[warp],
        }
    }
}

/// Answers whether an earlier access happens before the access that one warp is making.
pub(super) struct Viewer<'a> {
    /// The stamp of lane 0. Adding a lane's number gives that lane's stamp.
    pub(super) stamp: Stamp,
    pub(super) layout: Layout,
    masks: [u64; 2],
    bounds: [i64; 2],
    pub(super) has_clocks: bool,
    common: &'a Knowledge,
    warp: &'a WarpOrder,
}

impl Viewer<'_> {
    /// Whether program order or a floor puts `earlier`, which may be 0, before this lane's access.
    #[inline(always)]
    pub(super) fn plainly_after(&self, earlier: Stamp, lane: usize) -> bool {
        let [rank, block] = self.masks.map(|mask| (earlier ^ (self.stamp + lane as u64)) & mask);
        let [in_warp, in_block] = self.bounds.map(|bound| (earlier as i64) < bound);
        (earlier == 0) | (rank == 0) | (rank >> 5 == 0) & in_warp | (block == 0) & in_block
    }

    /// Whether this block made the access `earlier`, and did so before its last barrier.
    #[inline(always)]
    pub(super) fn is_past_barrier(&self, earlier: Stamp) -> bool {
        (earlier ^ self.stamp) & self.masks[1] == 0 && (earlier as i64) < self.bounds[1]
    }

    #[inline(always)]
    pub(super) fn after(&self, earlier: Stamp, lane: usize) -> bool {
        self.plainly_after(earlier, lane) || self.has_clocks && self.acquired(earlier, lane)
    }

    #[inline(never)]
    pub(super) fn acquired(&self, earlier: Stamp, lane: usize) -> bool {
        self.any(earlier, lane, |known| [&known.acquired.visible])
    }

    /// Whether `earlier` is over before this lane's access, even if what it wrote is not visible.
    pub(super) fn is_over(&self, earlier: Stamp, lane: usize) -> bool {
        self.plainly_after(earlier, lane)
            || self.any(earlier, lane, |known| [&known.acquired.over, &known.acquired.visible])
    }

    /// Whether a `fence.proxy.async` is ordered between `earlier` and this lane's access.
    pub(super) fn is_proxied(&self, earlier: Stamp, lane: usize) -> bool {
        self.any(earlier, lane, |known| [&known.acquired.proxied])
    }

    /// Whether a fence of the device's scope would have put `earlier` before this lane's access.
    pub(super) fn lacks_only_a_fence(&self, earlier: Stamp, lane: usize) -> bool {
        self.any(earlier, lane, |known| known.seen.each_ref().map(|past| &past.visible))
    }

    /// Whether the thread of `earlier` has since fenced and set a flag, and this lane has read that.
    pub(super) fn is_signalled(&self, earlier: Stamp, lane: usize) -> bool {
        self.any(earlier, lane, |known| [&known.signalled])
    }

    /// Whether this lane has run a fence, as it does before it frees a lock.
    pub(super) fn has_fenced(&self, lane: usize) -> bool {
        self.warp.of(1 << lane).any(|known| !known.fenced[Scope::Block as usize].is_empty())
    }

    fn any<const N: usize>(
        &self,
        earlier: Stamp,
        lane: usize,
        clocks: impl Fn(&Knowledge) -> [&Clock; N],
    ) -> bool {
        let (thread, time) = (self.layout.thread(earlier), self.layout.time(earlier));
        let path = self.layout.path(self.layout.block(earlier), thread / 32);
        let covers = |known| clocks(known).iter().any(|clock| clock.knows(path, thread % 32, time));
        covers(self.common) || self.warp.of(1 << lane).any(covers)
    }
}
