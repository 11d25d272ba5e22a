//! Schedules the lanes of a warp.
//!
//! The strand that is furthest behind runs first: the one in the deepest call, then the one at the
//! earliest operation. With the decoder's block order, that makes lanes reconverge after branches,
//! loops and calls. A strand that spins yields, so lanes that wait for each other make progress.

use super::grid::{Grid, Worker};
use super::stack::{KERNEL_FRAME, Stack};
use super::strand::{Pause, State, Strand, YieldPolicy};
use super::{BlockState, Fallible, LaneFault, Step, fault};
use crate::FaultKind;
use crate::check::{Here, Watch};
use crate::isa::Arrival;
use crate::program::{Action, Call, Callee, SiteId};
use crate::registers::{Mask, Registers, first, lanes_where};
use std::cmp::Reverse;
use std::hash::{Hash, Hasher};

/// A fault, with the warp and the instruction where it happened.
pub(crate) struct WarpFault {
    pub(crate) kind: FaultKind,
    /// The operation, and the thread's number in its block.
    pub(crate) at: (SiteId, usize),
    /// In a deadlock, a thread that waits elsewhere.
    pub(crate) other: Option<(SiteId, usize)>,
    pub(crate) note: Option<String>,
}

/// How a warp's turn ended.
pub(super) enum Turn {
    Exited,
    Yielded,
    /// Every live lane is at the same barrier.
    Arrived(Arrival),
}

#[derive(Default)]
pub(super) struct Warp {
    pub(super) index: usize,
    pub(super) live: Mask,
    /// Empty before the first turn and after the last.
    pub(super) strands: Vec<Strand>,
    pub(super) stack: Stack,
    yield_policy: YieldPolicy,
}

impl Warp {
    pub(super) fn reset(&mut self, index: usize, lanes: Mask) {
        (self.index, self.live, self.yield_policy) = (index, lanes, YieldPolicy::default());
    }

    /// Runs until every lane has exited, waits or has yielded.
    pub(super) fn run(
        &mut self,
        grid: &Grid,
        block: &mut BlockState,
        worker: &mut Worker,
        watch: &mut Option<Watch>,
    ) -> Result<Turn, WarpFault> {
        let mut next = match self.strands.is_empty() {
            true => Some((self.start(grid, worker)?, usize::MAX)),
            false => self.next_strand(),
        };
        while let Some((strand, limit)) = &mut next {
            self.advance(strand, *limit, (grid, block), worker, watch)
                .map_err(|fault| self.locate(self.here(grid, *strand).site, *fault))?;
            next = self.next_strand();
        }
        if self.live == 0 {
            return Ok(Turn::Exited);
        }
        let mut yielded = false;
        for strand in self.strands.iter_mut().filter(|strand| strand.state == State::Yielded) {
            (strand.state, yielded) = (State::Ready, true);
        }
        if yielded { Ok(Turn::Yielded) } else { self.arrival(grid, watch).map(Turn::Arrived) }
    }

    /// The strand with which the warp begins.
    #[inline(always)]
    fn start(&mut self, grid: &Grid, worker: &mut Worker) -> Result<Strand, WarpFault> {
        let site = || grid.program.functions[grid.function.kernel.code].first_site;
        let started = self.stack.start(grid, self.live, &mut worker.registers);
        started.map_err(|fault| self.locate(site(), *fault))?;
        Ok(Strand { lanes: self.live, frame: KERNEL_FRAME, pc: 0, state: State::Ready })
    }

    /// Takes the lanes to run next, and finds where they will meet others.
    fn next_strand(&mut self) -> Option<(Strand, usize)> {
        if self.strands.len() < 2 {
            return Some((self.strands.pop_if(|only| only.state == State::Ready)?, usize::MAX));
        }
        let ready = self.strands.iter().filter(|strand| strand.state == State::Ready);
        let depth = |strand: &Strand| Reverse(self.stack.frames[strand.frame].depth);
        let mut next = *ready.min_by_key(|strand| (depth(strand), strand.frame, strand.pc))?;
        let mut limit = usize::MAX;
        self.strands.retain(|other| {
            if other.frame != next.frame || !matches!(other.state, State::Ready | State::Yielded) {
                return true;
            }
            if other.pc == next.pc {
                next.lanes |= other.lanes;
            } else if other.pc > next.pc {
                limit = limit.min(other.pc);
            }
            other.pc != next.pc
        });
        Some((next, limit))
    }

    fn advance(
        &mut self,
        strand: &mut Strand,
        limit: usize,
        (grid, block): (&Grid, &mut BlockState),
        worker: &mut Worker,
        watch: &mut Option<Watch>,
    ) -> Fallible {
        let frame = &mut self.stack.frames[strand.frame];
        let code = &grid.program.functions[frame.place.function];
        let mut step = Step {
            registers: Registers::new(&mut frame.registers, grid.constants),
            grid,
            block,
            warp: self.index,
            local: &mut self.stack.local,
            frame: &frame.place,
            allocations: &mut worker.allocations,
            yield_policy: &mut self.yield_policy,
            watch: watch.as_mut().map(Watch::reborrow),
            pc: 0,
        };
        let pause = match step.watch {
            None => strand.run::<false>(&mut step, code, limit)?,
            Some(_) => strand.run::<true>(&mut step, code, limit)?,
        };
        let strand = *strand;
        let moved = match pause {
            Pause::CaughtUp => 0,
            Pause::Jump(lanes, ..) | Pause::Control(lanes, _) => lanes,
        };
        if moved != strand.lanes {
            self.strands.push(Strand { lanes: strand.lanes & !moved, ..strand });
        }
        let strand = Strand { lanes: moved, ..strand };
        match pause {
            Pause::CaughtUp => {}
            Pause::Jump(_, pc, state) => self.strands.push(Strand { pc, state, ..strand }),
            Pause::Control(_, Action::Switch(index, targets)) => {
                for (index, lanes) in groups(step.registers.get(*index), moved) {
                    let Some(&target) = targets.get(index as usize) else {
                        let problem = format!("branch index {index} is past the end of the table");
                        return fault(first(lanes), FaultKind::Illegal(problem));
                    };
                    let state = strand.state_after_jump(&mut step, target as usize);
                    self.strands.push(Strand { lanes, pc: target as usize, state, ..strand });
                }
            }
            Pause::Control(_, action) => self.control(strand, action, grid, worker, watch)?,
        }
        Ok(())
    }

    fn control(
        &mut self,
        strand: Strand,
        action: &Action,
        grid: &Grid,
        worker: &mut Worker,
        watch: &mut Option<Watch>,
    ) -> Fallible {
        let pool = &mut worker.registers;
        match action {
            Action::Call(call) => return self.call(strand, call, grid, worker),
            Action::Return => {
                if let Some(watch) = watch {
                    watch.taints().forget(strand.frame, strand.lanes);
                    watch.forget_products(strand.frame);
                }
                let caller = self.stack.leave(grid, strand.frame, (strand.lanes, true), pool);
                self.strands.extend(caller.map(|(frame, pc)| Strand { frame, pc, ..strand }));
            }
            Action::Exit => {
                let here = watch.is_some().then(|| self.here(grid, strand));
                let mut frame = strand.frame;
                while let Some(caller) = self.stack.leave(grid, frame, (strand.lanes, false), pool)
                {
                    frame = caller.0;
                }
                self.live &= !strand.lanes;
                if let (Some(watch), Some(here)) = (watch.as_mut(), here) {
                    watch.exited(here, strand.lanes, frame != strand.frame);
                }
                if self.strands.iter().any(|other| other.state == State::AtExchange) {
                    self.exchange(grid, watch);
                }
            }
            Action::Barrier(barrier) => {
                barrier.check(&self.waiting(grid, strand).1, strand.lanes)?;
                self.strands.push(Strand { state: State::AtBarrier, ..strand });
            }
            Action::Exchange(exchange) => {
                exchange.check(&self.waiting(grid, strand).1, strand.lanes)?;
                if let Some(watch) = watch {
                    let here = self.here(grid, strand);
                    watch.at_exchange(
                        here,
                        exchange.members(&self.waiting(grid, strand).1),
                        strand.lanes,
                    );
                }
                self.strands.push(Strand { state: State::AtExchange, ..strand });
                self.exchange(grid, watch);
            }
            Action::Lanes(..) | Action::Step(_) | Action::Jump(_) | Action::Switch(..) => {
                unreachable!("already performed")
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn call(&mut self, strand: Strand, call: &Call, grid: &Grid, worker: &mut Worker) -> Fallible {
        let (targets, indirect) = match call.callee {
            Callee::Direct(function) => ([function as u64; 32], false),
            Callee::Indirect(slot) => (self.waiting(grid, strand).1.get(slot), true),
        };
        for (target, lanes) in groups(targets, strand.lanes) {
            let fits =
                |&index: &usize| grid.program.functions[index].signature.accepts(&call.signature);
            let function = match indirect {
                true => grid.program.function_at(target).filter(fits),
                false => Some(target as usize),
            };
            let Some(function) = function else {
                let problem =
                    format!("call to {target:#x}, which is no function of this signature");
                return fault(first(lanes), FaultKind::Illegal(problem));
            };
            let (caller, passed) = ((strand.frame, strand.pc), (lanes, &call.signature));
            let pool = &mut worker.registers;
            let frame = self.stack.call(grid, caller, (function, indirect), passed, pool)?;
            // Recursion can run for ever without a loop.
            let state = if grid.stopped() { State::Yielded } else { State::Ready };
            self.strands.push(Strand { lanes, frame, pc: 0, state });
        }
        Ok(())
    }

    /// The action that a strand has just reached, and its registers.
    pub(super) fn waiting<'a>(
        &'a mut self,
        grid: &'a Grid,
        strand: Strand,
    ) -> (&'a Action, Registers<'a>) {
        let frame = &mut self.stack.frames[strand.frame];
        let action = &grid.program.functions[frame.place.function].ops[strand.pc - 1].action;
        (action, Registers::new(&mut frame.registers, grid.constants))
    }

    /// The operation that a strand has just reached.
    pub(super) fn here(&self, grid: &Grid, strand: Strand) -> Here<'static> {
        self.stack.frames[strand.frame].place.here(grid.program, strand.pc - 1)
    }

    fn locate(&self, site: SiteId, LaneFault { lane, kind, note }: LaneFault) -> WarpFault {
        WarpFault { kind, at: (site, self.index * 32 + lane), other: None, note }
    }

    /// Hashes the state of the warp's lanes, by which spinning is detected.
    pub(super) fn digest(&self, hasher: &mut impl Hasher) {
        self.strands.hash(hasher);
        self.stack.digest(hasher);
    }
}

/// Splits `lanes` by their values.
#[inline(always)]
pub(crate) fn groups(
    values: [u64; 32],
    mut lanes: Mask,
) -> impl Iterator<Item = (u64, Mask)> + Clone {
    std::iter::from_fn(
        #[inline(always)]
        move || {
            if lanes == 0 {
                return None;
            }
            let value = values[first(lanes)];
            let group = lanes & lanes_where(|lane| values[lane] == value);
            lanes &= !group;
            Some((value, group))
        },
    )
}
