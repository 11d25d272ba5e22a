//! Shared memory that an asynchronous copy or a `wgmma` may still be using.
//!
//! The emulator does such work at once, and the race check takes it as an access of the thread that
//! asked. That orders it after what came before, but would let what comes after skip the wait. So
//! its bytes are also marked as in flight:
//!
//! - Work in a group stays so until its thread waits. It then counts as an access of that moment,
//!   so other threads must be ordered after the wait.
//! - A copy that signals an `mbarrier` stays so for every thread that is not ordered after some
//!   thread's wait for that phase.

use super::phase::{Phase, Phases};
use super::report::Finding;
use super::stamp::Stamp;
use super::{Here, Target, Watch};
use crate::FaultKind;
use crate::exec::{Intent, Purpose, Semantics};
use crate::registers::{Mask, each, has, per_lane};
use foldhash::HashMap;
use std::rc::Rc;
use warpsmith_ptx::Space;

/// The sizes in bytes at which accesses are tracked: that of the smallest asynchronous write, and
/// that of every asynchronous read.
const WRITE_CELL: usize = 4;
const READ_CELL: usize = 16;

/// The accesses to shared memory that one asynchronous instruction makes.
pub(crate) struct Flight {
    purpose: Purpose,
    size: usize,
    /// The lane and address of each access, or `None` if races are not checked.
    parts: Option<Vec<(u8, u32)>>,
}

impl Flight {
    pub(crate) fn new(purpose: Purpose, size: usize, checked: bool) -> Self {
        Self { purpose, size, parts: checked.then(Vec::new) }
    }

    #[inline]
    pub(crate) fn add(&mut self, lane: usize, address: u64) {
        self.parts.iter_mut().for_each(|parts| parts.push((lane as u8, address as u32)));
    }

    pub(super) fn parts(&self, lanes: Mask) -> impl Iterator<Item = (usize, u64)> {
        let parts = self.parts.iter().flatten().map(|&(lane, at)| (lane.into(), at.into()));
        parts.filter(move |&(lane, _)| has(lanes, lane))
    }
}

/// An asynchronous write, and the `mbarrier` phase that it signals, if any.
type Write = (Stamp, Option<Rc<Phase>>);

/// The asynchronous accesses in flight in a cluster's shared memory. The vectors stay empty until
/// the first one starts.
#[derive(Default)]
pub(super) struct Flights {
    writes: Vec<Option<Write>>,
    /// For each cell, the number of reads in flight and the stamp of the latest.
    reads: Vec<(u32, Stamp)>,
    /// The phases of each `mbarrier`, by its position.
    pub(super) barriers: HashMap<usize, Phases>,
}

impl Flights {
    #[inline(always)]
    pub(super) fn is_empty(&self) -> bool {
        self.writes.is_empty()
    }

    /// The phase that the last copy to this position signals, if nothing has written it since.
    pub(super) fn phase_at(&self, position: usize) -> Option<&Phase> {
        self.writes.get(position / WRITE_CELL)?.as_ref()?.1.as_deref()
    }

    fn written(&mut self, position: usize, size: usize) -> &mut [Option<Write>] {
        &mut self.writes[position / WRITE_CELL..(position + size).div_ceil(WRITE_CELL)]
    }
}

impl Watch<'_> {
    pub(super) fn position(&self, address: u64) -> usize {
        self.grid.cluster.position(address) as usize
    }

    pub(super) fn phases(&mut self, barrier: u64) -> &mut Phases {
        let position = self.position(barrier);
        self.block.flights.barriers.entry(position).or_default()
    }

    pub(super) fn mark_in_flight(
        &mut self,
        site: u32,
        (flight, lanes): (&Flight, Mask),
        phase: Option<Rc<Phase>>,
    ) {
        let (flights, bytes) = (&mut self.block.flights, self.grid.cluster.shared_bytes);
        flights.writes.resize(bytes.div_ceil(WRITE_CELL), None);
        flights.reads.resize(bytes.div_ceil(READ_CELL), (0, 0));
        let stamp = self.block.order.stamp(self.warp, site);
        for (lane, address) in flight.parts(lanes) {
            let (position, stamp) = (self.position(address), stamp + lane as u64);
            if flight.purpose == Purpose::Read {
                let cell = &mut self.block.flights.reads[position / READ_CELL];
                *cell = (cell.0.saturating_add(1), stamp);
            } else {
                self.block
                    .flights
                    .written(position, flight.size)
                    .fill(Some((stamp, phase.clone())));
            }
        }
    }

    /// Starts a copy that signals a barrier, given by its address and its state before the copy.
    pub(crate) fn send_to(&mut self, here: Here, (barrier, state): (u64, u64), flight: Flight) {
        let phase = self.phases(barrier).current(state);
        if let Some((lane, _)) = flight.parts(Mask::MAX).next() {
            phase.bulk_copy.set(self.block.order.stamp(self.warp, here.site) + lane as u64);
        }
        self.mark_in_flight(here.site, (&flight, Mask::MAX), Some(phase));
    }

    /// Records that `lanes` have seen an `mbarrier`'s phase complete.
    pub(crate) fn waited(&mut self, here: Here, (barrier, state): (u64, u64), lanes: Mask) {
        if let Some(phase) = self.phases(barrier).complete(state) {
            phase.witness(&self.block.order.viewer(self.warp, here.site), lanes);
        }
    }

    /// Ends the accesses of `lanes`: they are no longer in flight, and the race check records them
    /// again as accesses of this moment.
    pub(super) fn end_accesses(&mut self, site: u32, flight: &Flight, lanes: Mask) {
        let &Flight { purpose, size, .. } = flight;
        let semantics = Semantics { bulk: purpose == Purpose::Read, ..Semantics::default() };
        let intent = Intent { space: Some(Space::Shared), size, purpose, semantics };
        let (here, mut parts) = (Here { site, ..Here::default() }, flight.parts(lanes).peekable());
        while parts.peek().is_some() {
            let (mut addresses, mut row) = ([0; 32], 0);
            while let Some((lane, address)) = parts.next_if(|&(lane, _)| !has(row, lane)) {
                (addresses[lane], row) = (address, row | 1 << lane);
                let position = self.position(address);
                match purpose {
                    Purpose::Read => self.block.flights.reads[position / READ_CELL].0 -= 1,
                    _ => self.block.flights.written(position, size).fill(None),
                }
            }
            let positions = per_lane(|lane| self.position(addresses[lane]) as u64);
            self.find_races((here, intent), Target::Shared, (&addresses, &positions), row);
        }
    }

    /// Reports an access to shared memory that conflicts with asynchronous work in flight.
    #[inline(never)]
    pub(super) fn find_in_flight_races(
        &mut self,
        (here, intent): (Here, Intent),
        (addresses, positions): (&[u64; 32], &[u64; 32]),
        lanes: Mask,
    ) {
        let (writes, flights) = (intent.purpose != Purpose::Read, &mut self.block.flights);
        let viewer = self.block.order.viewer(self.warp, here.site);
        let (mut found, mut latest) = (None, (std::ptr::null(), 0));
        for lane in each(lanes) {
            let position = positions[lane] as usize;
            if writes && let (1.., stamp) = flights.reads[position / READ_CELL] {
                found = found.or(Some((lane, stamp, false)));
            }
            let cells = flights.written(position, intent.size);
            for (stamp, phase) in cells.iter().flatten() {
                if let Some(phase) = phase.as_ref().filter(|&phase| Rc::as_ptr(phase) != latest.0) {
                    latest = (Rc::as_ptr(phase), phase.known_to(&viewer, lanes, writes));
                }
                if phase.is_none() || !has(latest.1, lane) {
                    found = found.or(Some((lane, *stamp, true)));
                }
            }
            if writes {
                cells.fill(None);
            }
        }
        let Some((lane, stamp, copied)) = found else { return };
        let (launched, what) = (&self.monitor.launched, if writes { "write" } else { "read" });
        let (work, other) = match copied {
            true => ("the copy to it", "asynchronous write"),
            false => ("the copy or `wgmma` that reads it", "asynchronous read"),
        };
        let sites = [here.site, launched.layout.site(stamp)];
        self.monitor.findings.add(FaultKind::Race, sites, || Finding {
            title: format!("{what} of shared memory before {work} was waited for"),
            parties: vec![
                launched.party_of(viewer.stamp + lane as u64, what),
                launched.party_of(stamp, other),
            ],
            notes: vec![format!(
                "both accesses are at {}",
                self.grid.describe(Space::Shared, u64::from(addresses[lane] as u32))
            )],
            help: "wait for its `mbarrier`, or commit its group and wait for that; a barrier for \
                   other threads goes after the wait",
        });
    }
}
