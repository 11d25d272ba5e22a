//! The executor's inner loop. A *strand* is a set of lanes that are at the same place, and they run
//! together until they diverge.

use super::{Fallible, Step};
use crate::program::{Action, Op};
use crate::registers::Mask;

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
            self.seen_before = std::mem::take(&mut self.seen);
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
    pub(super) fn run<'a, const WATCHED: bool>(
        &mut self,
        step: &mut Step,
        ops: &'a [Op],
        limit: usize,
    ) -> Fallible<Pause<'a>> {
        let ops = &ops[..limit.min(ops.len())];
        while let Some(op) = ops.get(self.pc) {
            self.pc += 1;
            let mut lanes = self.lanes;
            if let Some(guard) = op.guard {
                lanes &= step.registers.pred(guard.slot) ^ guard.invert;
                if lanes == 0 && !WATCHED {
                    continue;
                }
            }
            if WATCHED {
                step.observe((self.pc - 1, op), self.lanes, lanes)?;
                if lanes == 0 {
                    continue;
                }
            }
            match &op.action {
                Action::Lanes(f, slots) => f(&mut step.registers, slots, lanes),
                Action::Step(f) => f(step, lanes)?,
                &Action::Jump(target) => {
                    let state = self.state_after_jump(step, target as usize);
                    if lanes != self.lanes || state != State::Ready {
                        return Ok(Pause::Jump(lanes, target as usize, state));
                    }
                    self.pc = target as usize;
                }
                action => return Ok(Pause::Control(lanes, action)),
            }
        }
        Ok(Pause::CaughtUp)
    }

    #[inline(always)]
    pub(super) fn state_after_jump(&self, step: &mut Step, target: usize) -> State {
        let should_yield = target < self.pc && (step.yield_policy.iterate() || step.grid.stopped());
        if should_yield { State::Yielded } else { State::Ready }
    }
}
