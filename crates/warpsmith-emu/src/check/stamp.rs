//! What the race check remembers of one access, in 64 bits.

use super::clock::Path;
use crate::Launch;
use crate::program::{Program, SiteId};

/// One access. From the highest bit down, its fields are a zero, the block's time, the site, a
/// [`Mark`], the block and the thread. So neighbouring threads have consecutive stamps.
/// No access has the stamp 0.
pub(super) type Stamp = u64;

/// Two bits that say when a strong access can still race with another strong access.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Mark(u64);

const MARK_BITS: u32 = 2;

impl Mark {
    pub(super) const NONE: Self = Self(0);
    /// Its scope is only its block.
    pub(super) const BLOCK: Self = Self(1);
    /// It is in global memory, and its scope is only its cluster.
    pub(super) const CLUSTER: Self = Self(2);
    /// It is in shared memory, and is an operation on an `mbarrier`, which is atomic whatever its
    /// scope, and which needs no proxy fence.
    pub(super) const MBARRIER: Self = Self(2);
    /// It is `volatile`, which old code uses for flags, but also for data that needs a lock.
    pub(super) const VOLATILE: Self = Self(3);
}

/// Where the fields of a launch's stamps lie. The time gets what the others leave.
#[derive(Clone, Copy, Debug)]
pub(super) struct Layout {
    thread_bits: u32,
    mark_shift: u32,
    time_shift: u32,
    /// The greatest time that fits in a stamp. Later accesses get this time too, so they look older
    /// than they are. That can hide a race, but never invents one.
    last_time: u32,
}

impl Layout {
    pub(super) fn new(program: &Program, launch: &Launch) -> Self {
        let bits = |count: u64| count.next_power_of_two().ilog2();
        let thread_bits = bits(launch.block.iter().product::<u32>().max(32).into());
        let mark_shift = thread_bits + bits(launch.blocks());
        let time_shift = (mark_shift + MARK_BITS + bits(program.site_count().into())).min(62);
        let last_time = (i64::MAX >> time_shift).min((u32::MAX - 1).into()) as u32;
        Self { thread_bits, mark_shift, time_shift, last_time }
    }

    /// The bits that tell threads apart.
    pub(super) fn rank_mask(self) -> u64 {
        (1 << self.mark_shift) - 1
    }

    pub(super) fn block_mask(self) -> u64 {
        self.rank_mask() >> self.thread_bits << self.thread_bits
    }

    pub(super) fn mark(self, stamp: Stamp) -> Mark {
        Mark(stamp >> self.mark_shift & 3)
    }

    pub(super) fn marked(self, stamp: Stamp, mark: Mark) -> Stamp {
        stamp | mark.0 << self.mark_shift
    }

    fn site_shift(self) -> u32 {
        self.mark_shift + MARK_BITS
    }

    /// The stamp of a warp's lane 0. `time` is at least 1.
    pub(super) fn stamp(self, time: u32, site: SiteId, by: (u64, usize)) -> Stamp {
        let rank = by.0 << self.thread_bits | (by.1 as u64 * 32);
        let site = (u64::from(site) << self.site_shift()) % (1 << self.time_shift);
        let time = u64::from(time.min(self.last_time)) << self.time_shift;
        time | site | rank
    }

    /// A number that is greater than every stamp from before `time`.
    pub(super) fn bound(self, time: u32) -> i64 {
        if time > self.last_time { i64::MAX } else { i64::from(time) << self.time_shift }
    }

    pub(super) fn time(self, stamp: Stamp) -> u32 {
        (stamp >> self.time_shift) as u32
    }

    pub(super) fn site(self, stamp: Stamp) -> SiteId {
        ((stamp % (1 << self.time_shift)) >> self.site_shift()) as SiteId
    }

    pub(super) fn block(self, stamp: Stamp) -> u64 {
        (stamp & self.rank_mask()) >> self.thread_bits
    }

    pub(super) fn thread(self, stamp: Stamp) -> usize {
        (stamp % (1 << self.thread_bits)) as usize
    }

    pub(super) fn path(self, block: u64, warp: usize) -> Path {
        Path::new(self.mark_shift - self.thread_bits, block, warp)
    }
}
