//! Runs the checks on each load, store and atomic, and taints the values that come from unwritten
//! memory.

use super::flow::{Cause, Taint};
use super::report::Finding;
use super::{Here, Watch};
use crate::FaultKind;
use crate::exec::{Intent, Purpose, Scope};
use crate::memory::{Allocation, Origin, SHARED_STRIDE};
use crate::registers::{Mask, each, first, per_lane, repeats};
use warpsmith_ptx::Space;

/// How many instructions a memory access counts as against the instruction limit. An access is
/// slower to emulate, and this weight makes every endless loop reach the limit in a similar time.
pub(super) const ACCESS_INSTRUCTIONS: u64 = 16;

/// The memory that some lanes' access lies in.
#[derive(Clone, Copy)]
pub(crate) enum Target<'a> {
    Shared,
    Global(&'a Allocation),
}

impl Target<'_> {
    fn is(self, origin: Origin) -> bool {
        matches!(self, Self::Global(allocation) if allocation.origin == origin)
    }

    /// The state space of an address that may be generic, and the address there.
    pub(super) fn place(self, address: u64) -> (Space, u64) {
        match self {
            Self::Shared => (Space::Shared, u64::from(address as u32)),
            Self::Global(_) => (Space::Global, address),
        }
    }
}

impl Watch<'_> {
    /// Checks and records one access of a warp. The addresses of `lanes` must be aligned, and
    /// within `target`.
    #[inline(always)]
    pub(crate) fn access(
        &mut self,
        (here, intent): (Here, Intent),
        target: Target,
        addresses: &[u64; 32],
        lanes: Mask,
    ) {
        let checks = self.monitor.checks;
        self.monitor.progress.instructions += ACCESS_INSTRUCTIONS - 1;
        // Shared arrays may lie far apart, but their low bits are their place in the block's memory.
        let (kept, start) = match target {
            Target::Shared => (SHARED_STRIDE - 1, 0),
            Target::Global(allocation) => (u64::MAX, allocation.address),
        };
        let mut positions = per_lane(|lane| addresses[lane] & kept);
        if let Target::Shared = target {
            if self.grid.cluster.blocks > 1 {
                positions = addresses.map(|at| self.grid.cluster.position(at));
                self.note_remote_access((here, intent), addresses, lanes);
            }
            if !self.block.flights.is_empty() {
                self.find_in_flight_races((here, intent), (addresses, &positions), lanes);
            }
        }
        // The atomics of `core` never have a block's scope.
        if checks.races && intent.semantics.widened && intent.semantics.scope != Scope::Block {
            self.find_widened_races((here, intent), target, (addresses, &positions), lanes);
        } else if checks.races && intent.semantics.bulk && matches!(target, Target::Shared) {
            self.find_async_races((here, intent), (addresses, &positions), lanes);
        } else if checks.races {
            self.find_races((here, intent), target, (addresses, &positions), lanes);
        }
        let written = match target {
            Target::Shared => Some(&self.block.written),
            Target::Global(allocation) => allocation.written.as_ref(),
        };
        if let Some(written) = written.filter(|written| checks.unwritten && !written.is_complete())
        {
            let offsets = per_lane(|lane| positions[lane].wrapping_sub(start));
            let (mut missing, mut any) = ([0; 32], 0);
            // An 8-bit or 16-bit atomic needs only its own part of the word to be written.
            let missing_for = |lane: usize| match written.missing(offsets[lane], intent.size) {
                ..0b1111 if intent.semantics.widened => 0,
                bytes => bytes,
            };
            if intent.purpose != Purpose::Write && !intent.semantics.overwrites {
                for lane in each(unrepeated(&positions, lanes, 1)) {
                    any |= missing_for(lane);
                }
            }
            if any != 0 {
                each(lanes).for_each(|lane| missing[lane] = missing_for(lane));
            }
            if intent.purpose != Purpose::Read {
                written.write_lanes(&offsets, intent.size, lanes);
            }
            if any != 0 {
                self.loaded_unwritten((here, intent), target, addresses, &missing, lanes);
            }
        }
        if self.taints().stored.is_some() && !target.is(Origin::Malloc) {
            let stored = self.taints().stored.take();
            self.used(here, stored);
        }
        if checks.sync {
            self.block.warps[self.warp].last.note(here, lanes);
            if intent.semantics.strong && intent.purpose != Purpose::Write {
                let by = (here.site, self.block.number, self.thread(first(lanes)));
                self.monitor.progress.polled(by, target.is(Origin::Mapped));
            }
        }
        if checks.profile && !intent.semantics.bulk {
            match target {
                Target::Shared => {
                    self.monitor.profile.shared(here.site, &positions, intent.size, lanes)
                }
                Target::Global(_) => {
                    self.monitor.profile.global(here.site, &positions, intent.size, lanes)
                }
            }
        }
    }

    /// Handles a load that read unwritten bytes. `missing` has a bit for each unwritten byte of
    /// each lane's access.
    #[cold]
    fn loaded_unwritten(
        &mut self,
        (here, intent): (Here, Intent),
        target: Target,
        addresses: &[u64; 32],
        missing: &[u32; 32],
        lanes: Mask,
    ) {
        let taint = |lane: usize, bytes: u32| {
            let (space, address) = target.place(addresses[lane]);
            let address = address + u64::from((missing[lane] & bytes).trailing_zeros());
            let partial = missing[lane].count_ones() < intent.size as u32;
            let cause =
                Cause::Unwritten { space, address, partial, heap: target.is(Origin::Malloc) };
            (missing[lane] & bytes != 0).then_some(Taint {
                site: here.site,
                lane: lane as u8,
                cause,
            })
        };
        let bulk = intent.semantics.bulk;
        let Some(flow) = here.flow.filter(|_| intent.purpose == Purpose::Read && !bulk) else {
            // A bulk copy may move padding.
            let counts = |&lane: &usize| !bulk || missing[lane].count_ones() == intent.size as u32;
            let found =
                each(lanes).filter(counts).find_map(|lane| Some(lane).zip(taint(lane, u32::MAX)));
            return self.used(here, found);
        };
        let bytes = intent.size / flow.outputs.len().max(1);
        for (index, slot) in flow.outputs.iter().enumerate() {
            let taints = per_lane(|lane| taint(lane, ((1 << bytes) - 1) << (index * bytes)));
            slot.iter().for_each(|&slot| self.taints().set(here.frame, slot, lanes, &taints));
        }
    }

    /// Reports a lane's use of an undefined value, if there is one.
    pub(crate) fn used(&mut self, here: Here, found: Option<(usize, Taint)>) {
        let Some((lane, taint)) = found else { return };
        let (launched, block) = (&self.monitor.launched, self.block.number);
        let (user, origin) = (self.thread(lane), self.thread(taint.lane.into()));
        let parties = |what| {
            let mut parties = vec![launched.party(taint.site, block, origin, what)];
            parties.extend(
                (here.site != taint.site)
                    .then(|| launched.party(here.site, block, user, "its value is used")),
            );
            parties
        };
        let (findings, sites) = (&mut self.monitor.findings, [taint.site; 2]);
        match taint.cause {
            Cause::Unwritten { space, address, .. } => {
                findings.add(FaultKind::Unwritten, sites, || Finding {
                    title: format!("read of unwritten {} memory", space.name()),
                    parties: parties("read"),
                    notes: vec![format!(
                        "nothing has written {}",
                        self.grid.describe(space, address)
                    )],
                    help: "a GPU leaves new memory uninitialised: write or clear it first",
                })
            }
            Cause::NotFinite(made) => findings.add(FaultKind::NotFinite, sites, || Finding {
                title: made.title(),
                parties: parties("made"),
                notes: vec![made.note()],
                help: "test the operands first, or rescale them so that the result stays in range",
            }),
            Cause::AbsentLane(source) => findings.add(FaultKind::WrongMask, sites, || Finding {
                title: "wrong warp mask: a shuffle reads a lane that takes no part".into(),
                parties: parties("shuffle"),
                notes: vec![format!("lane {source} has ended, or is not in the member mask")],
                help: "let that lane take part, or ignore what comes from it",
            }),
        }
    }
}

/// `lanes`, with no more than `count` in a row at one position.
#[inline(always)]
pub(super) fn unrepeated(positions: &[u64; 32], lanes: Mask, count: u32) -> Mask {
    let repeated = lanes & lanes << 1 & repeats(positions);
    lanes & !(repeated & repeated << (count - 1))
}
