//! Races within a launch: each access against its page, and the order that atomics and fences give.

use super::accesses::unrepeated;
use super::page::{PAGE_BYTES, Page};
use super::report::Finding;
use super::visit::{Conflict, Kind, Visit};
use super::{Here, Target, Watch};
use crate::FaultKind;
use crate::exec::{Intent, Purpose, Semantics, groups};
use crate::memory::{CODE_WINDOW, Origin, SHARED_WINDOW};
use crate::registers::{ALL, Mask, has, lanes_where, per_lane};
use warpsmith_ptx::Space;

impl Watch<'_> {
    #[inline(always)]
    pub(super) fn find_races(
        &mut self,
        (here, intent): (Here, Intent),
        target: Target,
        (addresses, positions): (&[u64; 32], &[u64; 32]),
        lanes: Mask,
    ) {
        const PAGE: u64 = PAGE_BYTES as u64;
        let shared = matches!(target, Target::Shared);
        let marked = if shared { intent.semantics.volatile } else { intent.semantics.narrow };
        let mut visit = Visit {
            shared,
            viewer: self.block.order.viewer(self.warp, here.site, marked),
            kind: Kind::of(intent),
            size: intent.size,
            offsets: per_lane(|lane| (positions[lane] % PAGE) as u32),
            tested: true,
            conflicts: Vec::new(),
        };
        // A cell remembers only two accesses, so of adjacent lanes with one address only two need
        // recording.
        let lanes = unrepeated(positions, lanes, 2);
        for (number, lanes) in groups(per_lane(|lane| positions[lane] / PAGE), lanes) {
            let page = match target {
                Target::Shared => {
                    let (pages, bytes) = (&mut self.block.pages, self.grid.cluster.shared_bytes);
                    while pages.len() <= number as usize {
                        pages.push(Page::new(bytes - pages.len() * PAGE_BYTES));
                    }
                    &mut pages[number as usize]
                }
                // Two mappings can share a page.
                Target::Global(at) if at.origin == Origin::Mapped => {
                    self.monitor.shadow.page(number, u64::MAX)
                }
                Target::Global(at) => self.monitor.shadow.page(number, at.address + at.len as u64),
            };
            page.visit(&mut visit, lanes);
        }
        let (launched, findings) = (&self.monitor.launched, &mut self.monitor.findings);
        for &Conflict { lane, kind, stamp } in &visit.conflicts {
            findings.add(FaultKind::Race, [here.site, launched.layout.site(stamp)], || {
                let (space, address) = target.place(addresses[lane]);
                let (between, help) = advice(&visit, lane, kind, stamp);
                let own = visit.viewer.stamp + lane as u64;
                Finding {
                    title: format!("data race on {} memory {between}", space.name()),
                    parties: vec![
                        launched.party_of(own, visit.kind.name()),
                        launched.party_of(stamp, &format!("unordered {}", kind.name())),
                    ],
                    notes: vec![format!(
                        "both accesses are at {}",
                        self.grid.describe(space, address)
                    )],
                    help,
                }
            });
        }
    }

    pub(crate) fn fence(&mut self, semantics: Semantics, lanes: Mask) {
        if self.monitor.checks.races {
            self.monitor.acquires |= semantics.acquire && !semantics.narrow;
            self.block.order.fence(self.warp, lanes, semantics);
        }
    }

    /// The race check models a cluster's barrier as one word for each parity, which a warp releases
    /// as it arrives. No real access has these addresses.
    pub(crate) fn reach_cluster_barrier(&mut self, parity: bool) {
        let semantics = Semantics { release: true, ..Semantics::default() };
        let word = std::iter::once(CODE_WINDOW + u64::from(parity));
        self.block.order.release((self.warp, ALL), word, (semantics, true), None);
    }

    pub(crate) fn leave_cluster_barrier(&mut self, parity: bool) {
        let semantics = Semantics { acquire: true, narrow: true, ..Semantics::default() };
        let word = CODE_WINDOW + u64::from(parity);
        self.block.order.acquire((self.warp, ALL), word, semantics, &self.monitor.releases);
    }

    /// Records the releases and acquires of a strong access by `lanes`, of which `writers` changed
    /// memory.
    pub(crate) fn synchronize(
        &mut self,
        intent: Intent,
        addresses: &[u64; 32],
        lanes: Mask,
        writers: Mask,
    ) {
        let (order, device, semantics) =
            (&mut self.block.order, &mut self.monitor.releases, intent.semantics);
        self.monitor.acquires |= semantics.acquire && !semantics.narrow;
        if !self.monitor.checks.races || order.is_idle(self.warp, semantics) && device.is_empty() {
            return;
        }
        let within = |space| lanes & lanes_where(|lane| intent.space_of(addresses[lane]) == space);
        let (shared, global) = (within(Space::Shared), within(Space::Global));
        // An 8-bit or 16-bit atomic is updated through its word, but loaded and stored on its own. So
        // the word holds the releases of all its bytes, and a store to one keeps those of the others.
        let words = addresses.map(|address| address & !3);
        let keys = per_lane(|lane| match has(shared, lane) {
            true => SHARED_WINDOW | self.grid.cluster.position(words[lane]),
            false => words[lane],
        });
        let passes_on = intent.purpose == Purpose::Atomic || intent.size < 4;
        for (writers, device) in [(writers & shared, None), (writers & global, Some(&mut *device))]
        {
            if writers != 0 {
                let addresses = groups(keys, writers).map(|(key, _)| key);
                order.release((self.warp, writers), addresses, (semantics, passes_on), device);
            }
        }
        if intent.purpose != Purpose::Write {
            for (key, readers) in groups(keys, shared | global) {
                order.acquire((self.warp, readers), key, semantics, device);
            }
        }
    }
}

/// Which threads race, and what to do about it.
fn advice(visit: &Visit, lane: usize, kind: Kind, stamp: u64) -> (&'static str, &'static str) {
    let (layout, own) = (visit.viewer.layout, visit.viewer.stamp);
    let (between, help) = if layout.block(stamp) != layout.block(own) && visit.shared {
        (
            "between blocks",
            "put the cluster's barrier (`cluster::sync`) between the two, or use an `mbarrier`",
        )
    } else if layout.block(stamp) != layout.block(own) {
        (
            "between blocks",
            "blocks run in any order: use atomics, a release and an acquire of the device's scope, or two launches",
        )
    } else if layout.thread(stamp) / 32 != layout.thread(own) / 32 {
        (
            "between warps",
            "put a barrier (`block::sync`, `__syncthreads`) between the two, or use atomics",
        )
    } else {
        (
            "within a warp",
            "lanes do not run in step: put `warp::sync` (`__syncwarp`) between the two, or use atomics",
        )
    };
    if kind.is_strong() && visit.kind.is_strong() && !visit.shared {
        (between, "an atomic of the block's scope is not atomic to other blocks: widen its scope")
    } else if visit.viewer.lacks_only_a_fence(stamp, lane) {
        (
            between,
            "the other thread released, but this one did not acquire: add a fence after its atomic",
        )
    } else {
        (between, help)
    }
}
