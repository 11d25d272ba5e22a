//! The happens-before order within a launch, which barriers, fences and atomics create.
//!
//! A thread *knows* an access if the access happens before the thread's next one. A block's barrier
//! or a whole warp's sync only raises a *floor*: a time before which every thread of the group
//! knows the accesses of all the others. So a kernel that uses nothing else needs no vector clock.
//! In a vector clock, lanes that run one fence or release together count as one thread.

use super::clock::Clock;
use super::stamp::{Layout, Stamp};
use crate::exec::Semantics;
use crate::registers::{ALL, Mask, each, has, per_lane};
use foldhash::HashMap;

/// The vector clock that has been released at each address, to one block or to the whole device.
#[derive(Default)]
pub(super) struct Releases(HashMap<u64, Clock>);

impl Releases {
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Records a strong write. A store replaces the address's clock. A read-modify-write
    /// (`passes_on`) adds to it, since it continues a release sequence.
    fn write(&mut self, address: u64, clock: Clock, passes_on: bool) {
        match (clock.is_empty(), passes_on) {
            (true, true) => {}
            (true, false) => drop(self.0.remove(&address)),
            (false, true) => self.0.entry(address).or_default().join(&clock),
            (false, false) => drop(self.0.insert(address, clock)),
        }
    }
}

/// The vector clocks of a group of threads. Each pair has a clock for the block's scope, then one
/// for wider scopes.
#[derive(Clone, Default)]
struct Knowledge {
    acquired: Clock,
    /// The clocks that relaxed reads have seen, which the next fence acquires.
    seen: [Clock; 2],
    /// The clocks at the last fence, which relaxed writes release.
    fenced: [Clock; 2],
}

impl Knowledge {
    fn join(&mut self, other: &Self) {
        self.acquired.join(&other.acquired);
        for scope in 0..2 {
            self.seen[scope].join(&other.seen[scope]);
            self.fenced[scope].join(&other.fenced[scope]);
        }
    }
}

#[derive(Default)]
struct WarpOrder {
    /// Every access of this warp before this time happens before the next access of each of its
    /// lanes.
    floor: u32,
    /// The lanes' own vector clocks, beyond those of the whole block. The list is empty, or its
    /// masks partition the warp.
    groups: Vec<(Mask, Knowledge)>,
}

impl WarpOrder {
    fn of(&self, lanes: Mask) -> impl Iterator<Item = &Knowledge> {
        self.groups.iter().filter(move |group| group.0 & lanes != 0).map(|group| &group.1)
    }

    fn update(&mut self, lanes: Mask, mut change: impl FnMut(&mut Knowledge)) {
        if self.groups.is_empty() {
            self.groups.push((ALL, Knowledge::default()));
        }
        for index in 0..self.groups.len() {
            let members = self.groups[index].0;
            if members & lanes == 0 {
                continue;
            }
            if members & !lanes != 0 {
                self.groups.push((members & !lanes, self.groups[index].1.clone()));
                self.groups[index].0 &= lanes;
            }
            change(&mut self.groups[index].1);
        }
    }
}

/// The order among one block's threads, and their order after the threads of other blocks.
pub(super) struct BlockOrder {
    layout: Layout,
    number: u64,
    /// The block's logical time, which rises at each barrier, sync and release.
    time: u32,
    /// Every access of this block before this time happens before the next access of each of its
    /// threads.
    floor: u32,
    common: Knowledge,
    warps: Vec<WarpOrder>,
    /// The releases of the whole cluster. The block that is running holds them.
    pub(super) releases: Releases,
    /// For each barrier that only part of the block uses, the joined clocks of the warps that have
    /// arrived.
    gathered: HashMap<usize, Knowledge>,
}

impl BlockOrder {
    pub(super) fn new(layout: Layout, number: u64, warps: usize) -> Self {
        let warps = (0..warps).map(|_| WarpOrder::default()).collect();
        let (common, releases, gathered) = Default::default();
        Self { layout, number, time: 1, floor: 0, common, warps, releases, gathered }
    }

    fn tick(&mut self) -> u32 {
        self.time = self.time.saturating_add(1);
        self.time
    }

    /// A clock that covers the accesses of `lanes` so far, and all that happens before those.
    fn past(&mut self, warp: usize, lanes: Mask) -> Clock {
        let (now, order) = (self.tick(), &self.warps[warp]);
        let times = per_lane(|lane| if has(lanes, lane) { now } else { order.floor });
        let mut clock = Clock::of(self.layout.path(self.number, warp), self.floor, times);
        clock.join(&self.common.acquired);
        order.of(lanes).for_each(|known| clock.join(&known.acquired));
        clock
    }

    /// The clocks that `lanes` pass on to the other threads at a barrier or sync.
    fn contribution(&mut self, warp: usize, lanes: Mask) -> Knowledge {
        let mut all = Knowledge { acquired: self.past(warp, lanes), ..Knowledge::default() };
        self.warps[warp].of(lanes).for_each(|known| all.join(known));
        all
    }

    /// Records a barrier at which every live thread of the block has waited.
    pub(super) fn sync_block(&mut self) {
        self.floor = self.tick();
        for warp in &mut self.warps {
            warp.groups.drain(..).for_each(|(_, known)| self.common.join(&known));
        }
    }

    /// Records a warp's arrival at a barrier that only part of the block uses, or at which the warp
    /// does not wait.
    pub(super) fn arrive(&mut self, barrier: usize, warp: usize) {
        let brought = self.contribution(warp, ALL);
        self.gathered.entry(barrier).or_default().join(&brought);
    }

    /// Orders the `waiting` warps, one bit each, after all that have [arrived](Self::arrive) at the
    /// barrier.
    pub(super) fn open(&mut self, barrier: usize, waiting: u32) {
        let all = self.gathered.remove(&barrier).unwrap_or_default();
        each(waiting).for_each(|warp| self.warps[warp].update(ALL, |known| known.join(&all)));
    }

    /// Records a sync of `lanes`. `whole` says that they are all of the warp's live lanes.
    pub(super) fn sync_warp(&mut self, warp: usize, lanes: Mask, whole: bool) {
        if !whole {
            let all = self.contribution(warp, lanes);
            return self.warps[warp].update(lanes, |known| *known = all.clone());
        }
        self.warps[warp].floor = self.tick();
        if let [(members, first), rest @ ..] = &mut self.warps[warp].groups[..] {
            *members = ALL;
            rest.iter().for_each(|(_, known)| first.join(known));
            self.warps[warp].groups.truncate(1);
        }
    }

    pub(super) fn fence(&mut self, warp: usize, lanes: Mask, semantics: Semantics) {
        let scopes = 0..if semantics.narrow { 1 } else { 2 };
        if semantics.acquire {
            self.warps[warp].update(lanes, |known| {
                for scope in scopes.clone() {
                    known.acquired.join(&self.common.seen[scope]);
                    known.acquired.join(&known.seen[scope]);
                }
            });
        }
        if semantics.release {
            let past = self.past(warp, lanes);
            self.warps[warp].update(lanes, |known| known.fenced[scopes.clone()].fill(past.clone()));
        }
    }

    /// Whether a strong access could neither release nor acquire anything.
    pub(super) fn is_idle(&self, warp: usize, semantics: Semantics) -> bool {
        !semantics.release
            && self.releases.is_empty()
            && self.warps[warp].groups.is_empty()
            && self.common.fenced[0].is_empty()
    }

    /// Records a strong write by `lanes`. `device` is `None` if no other block can see the address.
    pub(super) fn release(
        &mut self,
        (warp, lanes): (usize, Mask),
        addresses: impl Iterator<Item = u64>,
        (semantics, passes_on): (Semantics, bool),
        mut device: Option<&mut Releases>,
    ) {
        let mut clocks = self.common.fenced.clone();
        if semantics.release {
            clocks.fill(self.past(warp, lanes));
        } else {
            for known in self.warps[warp].of(lanes) {
                (0..2).for_each(|scope| clocks[scope].join(&known.fenced[scope]));
            }
        }
        if semantics.narrow {
            clocks[1] = Clock::default();
        }
        for address in addresses {
            self.releases.write(address, clocks[0].clone(), passes_on);
            if let Some(device) = &mut device {
                device.write(address, clocks[1].clone(), passes_on);
            }
        }
    }

    /// Records a strong read of one address by `lanes`.
    pub(super) fn acquire(
        &mut self,
        (warp, lanes): (usize, Mask),
        address: u64,
        semantics: Semantics,
        device: &Releases,
    ) {
        let wide = device.0.get(&address).filter(|_| !semantics.narrow);
        for (scope, clock) in [self.releases.0.get(&address), wide].into_iter().enumerate() {
            let Some(clock) = clock else { continue };
            self.warps[warp].update(lanes, |known| match semantics.acquire {
                true => known.acquired.join(clock),
                false => known.seen[scope].join(clock),
            });
        }
    }

    pub(super) fn viewer(&self, warp: usize, site: u32, marked: bool) -> Viewer<'_> {
        let Self { layout, .. } = *self;
        Viewer {
            stamp: layout.stamp(self.time, site, marked, (self.number, warp)),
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
        self.any(earlier, lane, |known| std::slice::from_ref(&known.acquired))
    }

    /// Whether a fence of the device's scope would have put `earlier` before this lane's access.
    pub(super) fn lacks_only_a_fence(&self, earlier: Stamp, lane: usize) -> bool {
        self.any(earlier, lane, |known| &known.seen)
    }

    fn any(&self, earlier: Stamp, lane: usize, clocks: impl Fn(&Knowledge) -> &[Clock]) -> bool {
        let (thread, time) = (self.layout.thread(earlier), self.layout.time(earlier));
        let path = self.layout.path(self.layout.block(earlier), thread / 32);
        let mut clocks =
            std::iter::once(self.common).chain(self.warp.of(1 << lane)).flat_map(clocks);
        clocks.any(|clock| clock.knows(path, thread % 32, time))
    }
}
