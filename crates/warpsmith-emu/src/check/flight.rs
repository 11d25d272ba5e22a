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
use crate::registers::{Mask, each, has, lanes_where, per_lane};
use foldhash::HashMap;
use std::rc::Rc;
use warpsmith_ptx::Space;

/// The sizes in bytes at which accesses are tracked: that of the smallest asynchronous write, and
/// that of every asynchronous read.
const WRITE_CELL: usize = 4;
const READ_CELL: usize = 16;

/// A kind of work that a thread commits in groups.
#[derive(Clone, Copy)]
pub(crate) enum Queue {
    Copies,
    Bulk,
    Products,
}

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

    fn parts(&self, lanes: Mask) -> impl Iterator<Item = (usize, u64)> {
        let parts = self.parts.iter().flatten().map(|&(lane, at)| (lane.into(), at.into()));
        parts.filter(move |&(lane, _)| has(lanes, lane))
    }
}

/// A warp's work of one kind that has not been waited for.
#[derive(Default)]
pub(super) struct Groups {
    /// How many groups each lane has committed.
    committed: [u64; 32],
    entries: Vec<Entry>,
}

struct Entry {
    flight: Flight,
    site: u32,
    lanes: Mask,
    groups: [u64; 32],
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
    barriers: HashMap<usize, Phases>,
}

impl Flights {
    #[inline(always)]
    pub(super) fn is_empty(&self) -> bool {
        self.writes.is_empty()
    }

    fn written(&mut self, position: usize, size: usize) -> &mut [Option<Write>] {
        &mut self.writes[position / WRITE_CELL..(position + size).div_ceil(WRITE_CELL)]
    }
}

impl Watch<'_> {
    fn position(&self, address: u64) -> usize {
        self.grid.cluster.position(address) as usize
    }

    fn phases(&mut self, barrier: u64) -> &mut Phases {
        let position = self.position(barrier);
        self.block.flights.barriers.entry(position).or_default()
    }

    fn mark(&mut self, site: u32, (flight, lanes): (&Flight, Mask), phase: Option<Rc<Phase>>) {
        let (flights, bytes) = (&mut self.block.flights, self.grid.cluster.shared_bytes);
        flights.writes.resize(bytes.div_ceil(WRITE_CELL), None);
        flights.reads.resize(bytes.div_ceil(READ_CELL), (0, 0));
        let stamp = self.block.order.viewer(self.warp, site, false).stamp;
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

    /// Starts work that belongs to each lane's next group.
    pub(crate) fn enqueue(&mut self, here: Here, queue: Queue, flight: Flight) {
        self.mark(here.site, (&flight, Mask::MAX), None);
        let lanes = flight.parts(Mask::MAX).fold(0, |all, (lane, _)| all | 1 << lane);
        let groups = self.groups(queue);
        groups.entries.push(Entry { flight, site: here.site, lanes, groups: groups.committed });
    }

    /// Starts a copy that signals a barrier, given by its address and its state before the copy.
    pub(crate) fn send_to(&mut self, here: Here, (barrier, state): (u64, u64), flight: Flight) {
        let phase = self.phases(barrier).current(state);
        self.mark(here.site, (&flight, Mask::MAX), Some(phase));
    }

    /// Makes the `cp.async` copies of `lanes` signal a barrier.
    pub(crate) fn attach(&mut self, (barrier, state): (u64, u64), lanes: Mask) {
        let phase = self.phases(barrier).current(state);
        self.retire(Queue::Copies, |watch, entry| {
            watch.mark(entry.site, (&entry.flight, entry.lanes & lanes), Some(phase.clone()));
            lanes
        });
    }

    /// Records that `lanes` have seen an `mbarrier`'s phase complete.
    pub(crate) fn waited(&mut self, here: Here, (barrier, state): (u64, u64), lanes: Mask) {
        if let Some(phase) = self.phases(barrier).complete(state) {
            phase.witness(&self.block.order.viewer(self.warp, here.site, false), lanes);
        }
    }

    fn groups(&mut self, queue: Queue) -> &mut Groups {
        &mut self.block.warps[self.warp].queues.get_or_insert_default()[queue as usize]
    }

    /// Removes from each pending entry the lanes that `done` returns, and drops the entries that
    /// have no lanes left.
    fn retire(&mut self, queue: Queue, mut done: impl FnMut(&mut Self, &Entry) -> Mask) {
        let mut entries = std::mem::take(&mut self.groups(queue).entries);
        entries.retain_mut(|entry| {
            entry.lanes &= !done(self, entry);
            entry.lanes != 0
        });
        self.groups(queue).entries = entries;
    }

    pub(crate) fn commit(&mut self, queue: Queue, lanes: Mask) {
        let committed = &mut self.groups(queue).committed;
        each(lanes).for_each(|lane| committed[lane] += 1);
    }

    /// Completes all committed groups of `lanes` but the `left` latest, as `wait_group` does.
    pub(crate) fn wait(&mut self, queue: Queue, left: u64, lanes: Mask) {
        let committed = self.groups(queue).committed;
        self.retire(queue, |watch, entry| {
            let old = lanes_where(|lane| committed[lane] - entry.groups[lane] > left);
            watch.end_accesses(entry, entry.lanes & lanes & old);
            lanes & old
        });
    }

    /// Ends the accesses of `lanes`: they are no longer in flight, and the race check records them
    /// again as accesses of this moment.
    fn end_accesses(&mut self, Entry { flight, site, .. }: &Entry, lanes: Mask) {
        let (&Flight { purpose, size, .. }, semantics) = (flight, Semantics::default());
        let intent = Intent { space: Some(Space::Shared), size, purpose, semantics };
        let (here, mut parts) =
            (Here { site: *site, ..Here::default() }, flight.parts(lanes).peekable());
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
        let viewer = self.block.order.viewer(self.warp, here.site, false);
        let (mut found, mut latest) = (None, (std::ptr::null(), 0));
        for lane in each(lanes) {
            let position = positions[lane] as usize;
            if writes && let (1.., stamp) = flights.reads[position / READ_CELL] {
                found = found.or(Some((lane, stamp, false)));
            }
            let cells = flights.written(position, intent.size);
            for (stamp, phase) in cells.iter().flatten() {
                if let Some(phase) = phase.as_ref().filter(|&phase| Rc::as_ptr(phase) != latest.0) {
                    latest = (Rc::as_ptr(phase), phase.known_to(&viewer, lanes));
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
