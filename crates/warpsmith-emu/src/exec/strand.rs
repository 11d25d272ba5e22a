//! The executor's inner loop. A *strand* is a set of lanes that are at the same place, and they run
//! together until they diverge.

use super::{Fallible, Step};
use crate::chain;
use crate::program::{Action, Code};
use crate::registers::{ALL, Mask};
use std::mem::{replace, take};

/// Lanes of one warp that are at the same operation of the same frame.
#[derive(Clone, Copy, Hash)]
pub(super) struct Strand {
    pub(super) lanes: Mask,
    pub(super) frame: usize,
    /// The next operation. A strand that waits is just past the one that made it wait.
    pub(super) pc: usize,
    pub(super) state: State,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum State {
    Ready,
    /// The strand has yielded, and is ready again in the warp's next turn.
    Yielded,
    AtBarrier,
    AtExchange,
}

/// Decides when lanes in a loop yield to other threads, for which they may be waiting.
#[derive(Default)]
pub(super) struct YieldPolicy {
    /// A digest of what the current iteration polled; 0 if nothing.
    seen: u64,
    seen_before: u64,
    repeats: u32,
    work: u32,
    /// Whether the [`Schedule`](super::Schedule) asks the warp to yield after the current operation.
    pub(super) is_preempted: bool,
}

impl YieldPolicy {
    /// The number of iterations after which any loop yields. It is large, because yielding
    /// separates lanes that would have reconverged.
    const SLICE: u32 = 1 << 18;
    /// How many extra iterations an iteration counts as when it polls.
    const POLL_COST: u32 = 1 << 8;

    pub(super) fn polled(&mut self, seen: u64) {
        self.seen = (self.seen.rotate_left(23) ^ seen).wrapping_mul(0x9E37_79B9_7F4A_7C15) | 1;
    }

    /// Ends an iteration, and says whether the lanes should yield.
    #[inline(always)]
    fn iterate(&mut self) -> bool {
        self.work += 1;
        if self.seen != 0 {
            self.repeats = if self.seen == self.seen_before { self.repeats + 1 } else { 0 };
            self.seen_before = take(&mut self.seen);
            self.work += Self::POLL_COST;
        }
        let should_yield = self.repeats >= 2 || self.work >= Self::SLICE;
        if should_yield {
            *self = Self::default();
        }
        should_yield
    }
}

/// Why a strand stopped. The lanes named are those whose guard held.
pub(super) enum Pause<'a> {
    /// The strand reached or passed other lanes of its warp.
    CaughtUp,
    /// The lanes jump to the target, and are then in this state.
    Jump(Mask, usize, State),
    /// The lanes perform an action that only the warp can.
    Control(Mask, &'a Action),
}

impl Strand {
    /// Runs until `limit`, the next operation at which other lanes wait to run.
    #[inline(never)]
    pub(super) fn run<'a, const WATCHED: bool>(
        &mut self,
        step: &mut Step,
        code: &'a Code,
        limit: usize,
    ) -> Fallible<Pause<'a>> {
        let (end, all, mut pc) = (limit.min(code.ops.len()), self.lanes, self.pc);
        let (ops, links) = (&code.ops[..end], &code.links[..end]);
        // The checks look at every operation only while something needs following. Otherwise they look where the
        // strand stops or a loop goes round. `unseen` is the first operation that they have not counted.
        let (mut is_followed, mut unseen) = (WATCHED && step.is_followed(), pc);
        while pc < end {
            if all == ALL && !is_followed {
                pc += chain::run(&mut step.registers, &links[pc..]);
            }
            let Some(op) = ops.get(pc) else { break };
            pc += 1;
            let lanes = match &op.guard {
                None => all,
                Some(guard) => all & (step.registers.pred(guard.slot) ^ guard.invert),
            };
            if lanes == 0 && !is_followed {
                continue;
            }
            self.pc = pc;
            let goes_on = || match op.action {
                Action::Lanes(..) | Action::Step(_) => true,
                Action::Jump(target) => target as usize >= pc && lanes == all,
                _ => false,
            };
            if WATCHED && (is_followed || !goes_on()) {
                step.count(pc - replace(&mut unseen, pc));
                step.observe((pc - 1, op), all, lanes)?;
            }
            match &op.action {
                _ if lanes == 0 => {}
                Action::Lanes(f, operands) => f.run(&mut step.registers, operands, lanes),
                Action::Step(f) if !WATCHED => f(step, lanes)?,
                Action::Step(f) => {
                    step.pc = pc - 1;
                    f(step, lanes)?;
                    is_followed = step.is_followed();
                    // Lanes that others wait for go on, so that the warp still reconverges.
                    if take(&mut step.yield_policy.is_preempted) && limit == usize::MAX {
                        step.count(pc - unseen);
                        return Ok(Pause::Jump(all, pc, State::Yielded));
                    }
                }
                &Action::Jump(target) => {
                    let target = target as usize;
                    let state = self.state_after_jump(step, target);
                    if lanes != all || state != State::Ready {
                        return Ok(Pause::Jump(lanes, target, state));
                    }
                    if WATCHED {
                        step.count(pc - replace(&mut unseen, target));
                    }
                    pc = target;
                }
                action => return Ok(Pause::Control(lanes, action)),
            }
        }
        self.pc = pc;
        if WATCHED {
            step.count(pc - unseen);
        }
        Ok(Pause::CaughtUp)
    }

    #[inline(always)]
    pub(super) fn state_after_jump(&self, step: &mut Step, target: usize) -> State {
        let should_yield = target < self.pc && (step.yield_policy.iterate() || step.grid.stopped());
        if should_yield { State::Yielded } else { State::Ready }
    }
}
