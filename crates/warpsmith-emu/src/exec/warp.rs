//! Schedules the lanes of a warp.
//!
//! The strand that is furthest behind runs first: the one in the deepest call, then the one at the
//! earliest operation. With the decoder's block order, that rejoins lanes after branches, loops
//! and calls. A strand that spins gives way, so lanes that wait for each other make progress.

use super::grid::{Grid, Worker};
use super::stack::Stack;
use super::strand::{Pace, Pause, State, Strand};
use super::{BlockState, Fallible, LaneFault, Step, fault};
use crate::FaultKind;
use crate::isa::{Arrival, Meeting};
use crate::program::{Action, Call, Callee, Site};
use crate::registers::{Mask, Registers, first, lanes_where};
use std::cmp::Reverse;

/// A fault, with the warp and the instruction where it happened.
pub(super) struct WarpFault {
    pub(super) thread: usize,
    pub(super) kind: FaultKind,
    pub(super) site: Site,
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
    index: usize,
    live: Mask,
    /// Empty before the first turn and after the last.
    strands: Vec<Strand>,
    stack: Stack,
    pace: Pace,
}

impl Warp {
    pub(super) fn reset(&mut self, index: usize, lanes: Mask) {
        (self.index, self.live, self.pace) = (index, lanes, Pace::default());
    }

    /// Runs until every lane has exited, waits or has given way.
    pub(super) fn run(
        &mut self,
        grid: &Grid,
        block: &mut BlockState,
        worker: &mut Worker,
    ) -> Result<Turn, WarpFault> {
        if self.strands.is_empty() {
            let frame = self.stack.start(grid, self.live, &mut worker.registers);
            self.strands.push(Strand { lanes: self.live, frame, pc: 0, state: State::Ready });
        }
        while let Some((mut strand, limit)) = self.next_strand() {
            self.advance(&mut strand, limit, grid, block, worker)
                .map_err(|fault| self.locate(grid, strand, *fault))?;
        }
        if self.live == 0 {
            return Ok(Turn::Exited);
        }
        let mut yielded = false;
        for strand in self.strands.iter_mut().filter(|strand| strand.state == State::Yielded) {
            (strand.state, yielded) = (State::Ready, true);
        }
        if yielded { Ok(Turn::Yielded) } else { self.arrival(grid).map(Turn::Arrived) }
    }

    /// Takes the lanes to run next, and finds where they will meet others.
    fn next_strand(&mut self) -> Option<(Strand, usize)> {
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
        grid: &Grid,
        block: &mut BlockState,
        worker: &mut Worker,
    ) -> Fallible {
        let frame = &mut self.stack.frames[strand.frame];
        let ops = &grid.program.functions[frame.function].ops;
        let mut step = Step {
            registers: Registers {
                frame: &mut frame.registers,
                constants: &grid.program.constants,
            },
            grid,
            block,
            warp: self.index,
            local: &mut self.stack.local,
            frame_base: frame.base,
            allocations: &mut worker.allocations,
            pace: &mut self.pace,
        };
        let pause = strand.run(&mut step, ops, limit)?;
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
            Pause::Control(_, action) => self.control(strand, action, grid, worker)?,
        }
        Ok(())
    }

    fn control(
        &mut self,
        strand: Strand,
        action: &Action,
        grid: &Grid,
        worker: &mut Worker,
    ) -> Fallible {
        let pool = &mut worker.registers;
        match action {
            Action::Call(call) => return self.call(strand, call, grid, worker),
            Action::Return => {
                let caller = self.stack.leave(grid, strand.frame, (strand.lanes, true), pool);
                self.strands.extend(caller.map(|(frame, pc)| Strand { frame, pc, ..strand }));
            }
            Action::Exit => {
                let mut frame = strand.frame;
                while let Some(caller) = self.stack.leave(grid, frame, (strand.lanes, false), pool)
                {
                    frame = caller.0;
                }
                self.live &= !strand.lanes;
                self.exchange(grid);
            }
            Action::Barrier(barrier) => {
                barrier.check(&self.waiting(grid, strand).1, strand.lanes)?;
                self.strands.push(Strand { state: State::AtBarrier, ..strand });
            }
            Action::Exchange(exchange) => {
                exchange.check(&self.waiting(grid, strand).1, strand.lanes)?;
                self.strands.push(Strand { state: State::AtExchange, ..strand });
                self.exchange(grid);
            }
            Action::Lanes(..) | Action::Step(_) | Action::Jump(_) | Action::Switch(..) => {
                unreachable!("already performed")
            }
        }
        Ok(())
    }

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
    fn waiting<'a>(&'a mut self, grid: &'a Grid, strand: Strand) -> (&'a Action, Registers<'a>) {
        let frame = &mut self.stack.frames[strand.frame];
        let action = &grid.program.functions[frame.function].ops[strand.pc - 1].action;
        (action, Registers { frame: &mut frame.registers, constants: &grid.program.constants })
    }

    /// Completes each warp-wide operation whose live members have all arrived.
    fn exchange(&mut self, grid: &Grid) {
        if !self.strands.iter().any(|strand| strand.state == State::AtExchange) {
            return;
        }
        let mut meeting = Meeting::default();
        for index in 0..self.strands.len() {
            let strand = self.strands[index];
            if strand.state == State::AtExchange
                && let (Action::Exchange(exchange), registers) = self.waiting(grid, strand)
            {
                meeting.join(exchange, &registers, strand.lanes);
            }
        }
        let done = meeting.hold(self.live);
        for index in 0..self.strands.len() {
            let strand = self.strands[index];
            let lanes = strand.lanes & done;
            if lanes != 0
                && let (Action::Exchange(exchange), mut registers) = self.waiting(grid, strand)
            {
                meeting.leave(exchange, &mut registers, lanes);
                self.strands[index].lanes &= !done;
                self.strands.push(Strand { lanes, state: State::Ready, ..strand });
            }
        }
        self.strands.retain(|strand| strand.lanes != 0);
    }

    /// The barrier at which the whole warp waits. No other warp can help lanes that disagree.
    fn arrival(&mut self, grid: &Grid) -> Result<Arrival, WarpFault> {
        let mut arrival: Option<Arrival> = None;
        for index in 0..self.strands.len() {
            let strand = self.strands[index];
            let joined = match self.waiting(grid, strand) {
                (Action::Barrier(barrier), registers) => {
                    barrier.arrive(&registers, strand.lanes).join(arrival)
                }
                _ => None,
            };
            arrival = Some(joined.ok_or_else(|| self.deadlock(grid, index))?);
        }
        arrival.ok_or_else(|| self.deadlock(grid, 0))
    }

    /// Lets the lanes go on from their barrier, with the votes of all who arrived there.
    pub(super) fn release(&mut self, grid: &Grid, arrived: Arrival) {
        for index in 0..self.strands.len() {
            let strand = self.strands[index];
            if let (Action::Barrier(barrier), mut registers) = self.waiting(grid, strand) {
                barrier.depart(&mut registers, strand.lanes, arrived);
            }
            self.strands[index].state = State::Ready;
        }
    }

    pub(super) fn deadlock(&self, grid: &Grid, strand: usize) -> WarpFault {
        let strand = self.strands[strand];
        self.locate(
            grid,
            strand,
            LaneFault { lane: first(strand.lanes), kind: FaultKind::Deadlock },
        )
    }

    fn locate(&self, grid: &Grid, strand: Strand, fault: LaneFault) -> WarpFault {
        let code = |frame: usize| &grid.program.functions[self.stack.frames[frame].function];
        let caller = self.stack.frames[strand.frame].caller.filter(|_| code(strand.frame).builtin);
        let (frame, pc) = caller.unwrap_or((strand.frame, strand.pc));
        let site = code(frame).sites[pc - 1];
        WarpFault { thread: self.index * 32 + fault.lane, kind: fault.kind, site }
    }
}

/// Splits `lanes` by their values.
fn groups(values: [u64; 32], mut lanes: Mask) -> impl Iterator<Item = (u64, Mask)> {
    std::iter::from_fn(move || {
        let value = values[first(lanes)];
        let group = lanes & lanes_where(|lane| values[lane] == value);
        lanes &= !group;
        (group != 0).then_some((value, group))
    })
}
