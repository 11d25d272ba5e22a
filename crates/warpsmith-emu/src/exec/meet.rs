//! Lanes that wait for each other, at a warp operation or on their way into a barrier.

use super::grid::Grid;
use super::strand::{State, Strand};
use super::warp::{Warp, WarpFault};
use crate::FaultKind;
use crate::check::{Stop, Watch};
use crate::isa::{Arrival, CLUSTER_BARRIER, Meeting};
use crate::program::{Action, SiteId};
use crate::registers::first;

impl Warp {
    /// Completes each warp-wide operation whose live members have all arrived.
    pub(super) fn exchange(&mut self, grid: &Grid, watch: &mut Option<Watch>) {
        let (mut meeting, mut undefined, live) = (Meeting::default(), None, self.live);
        for index in 0..self.strands.len() {
            let strand = self.strands[index];
            if strand.state == State::AtExchange
                && let (Action::Exchange(exchange), registers) = self.waiting(grid, strand)
            {
                meeting.join(exchange, &registers, strand.lanes);
                if let Some(watch) = watch {
                    watch.save_shuffle_taints(
                        (strand.frame, exchange),
                        strand.lanes,
                        &mut undefined,
                    );
                }
            }
        }
        let done = meeting.hold(live);
        watch.iter_mut().for_each(|watch| watch.exchanged(&meeting, done, live));
        for index in 0..self.strands.len() {
            let strand = self.strands[index];
            let lanes = strand.lanes & done;
            let watch =
                watch.as_mut().filter(|_| lanes != 0).map(|watch| (watch, self.here(grid, strand)));
            if lanes != 0
                && let (Action::Exchange(exchange), mut registers) = self.waiting(grid, strand)
            {
                meeting.leave(exchange, &mut registers, lanes);
                if let Some((watch, here)) = watch {
                    watch.leave_exchange(
                        (here, exchange),
                        (&meeting, undefined.as_deref()),
                        (lanes, live),
                    );
                }
                self.strands[index].lanes &= !done;
                self.strands.push(Strand { lanes, state: State::Ready, ..strand });
            }
        }
        self.strands.retain(|strand| strand.lanes != 0);
    }

    /// The barrier at which the whole warp waits. No other warp can help lanes that disagree.
    #[inline(never)]
    pub(super) fn arrival(
        &mut self,
        grid: &Grid,
        watch: &mut Option<Watch>,
    ) -> Result<Arrival, WarpFault> {
        let (warp, mut arrival) = (self.index, None::<Arrival>);
        for index in 0..self.strands.len() {
            let strand = self.strands[index];
            let joined = match self.waiting(grid, strand) {
                (Action::Barrier(barrier), registers) => barrier
                    .arrive(&registers, (warp, strand.lanes))
                    .join(arrival)
                    .zip(Some(barrier.aligned)),
                _ => None,
            };
            let (joined, aligned) =
                joined.ok_or_else(|| deadlock(self.waiters(grid).cycle().skip(index).take(32)))?;
            if let Some(watch) = watch.as_mut().filter(|_| joined.id != CLUSTER_BARRIER) {
                let code = &grid.program.functions[self.stack.frames[strand.frame].place.function];
                let (here, thread) =
                    (self.here(grid, strand), self.index * 32 + first(strand.lanes));
                let aligned = aligned.then_some(code.first_site + strand.pc as SiteId);
                watch.at_barrier(joined, Stop { here, thread, aligned }, index == 0);
            }
            arrival = Some(joined);
        }
        arrival.ok_or_else(|| deadlock(self.waiters(grid)))
    }

    /// Lets the lanes go on from their barrier, with the votes of all who arrived there.
    pub(super) fn release(&mut self, grid: &Grid, arrived: Arrival) {
        for index in 0..self.strands.len() {
            let strand = self.strands[index];
            if let (Action::Barrier(barrier), mut registers) = self.waiting(grid, strand) {
                barrier.depart(&mut registers, strand.lanes, arrived);
            }
        }
        self.resume();
    }

    pub(super) fn resume(&mut self) {
        self.strands.iter_mut().for_each(|strand| strand.state = State::Ready);
    }

    /// Where each strand waits, and its first thread.
    pub(super) fn waiters(&self, grid: &Grid) -> impl Iterator<Item = (SiteId, usize)> + Clone {
        let thread = |strand: &Strand| self.index * 32 + first(strand.lanes);
        self.strands.iter().map(move |strand| (self.here(grid, *strand).site, thread(strand)))
    }
}

/// The deadlock fault for threads that wait at these sites, located at the first of them.
pub(super) fn deadlock(mut waiters: impl Iterator<Item = (SiteId, usize)>) -> WarpFault {
    let at = waiters.next().unwrap_or_default();
    let other = waiters.find(|other| other.0 != at.0);
    WarpFault { kind: FaultKind::Deadlock, at, other, note: None }
}
