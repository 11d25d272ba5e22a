//! What the branches on the way to a block say about integers.

use crate::analysis::counters::negated;
use crate::analysis::loops::Loops;
use crate::llvm::{Block, Opcode, Predicate, Value};
use crate::passes::optimisation::bounds::passing_outcome;

/// `smaller + gap <= larger`, without sign or wrapping.
#[derive(Clone, Copy)]
pub(super) struct Fact {
    pub(super) smaller: Value,
    /// 0 or 1.
    pub(super) gap: u64,
    pub(super) larger: Value,
    /// It holds because the thread has not panicked.
    pub(super) is_check: bool,
}

pub(super) struct Facts {
    pub(super) all: Vec<Fact>,
    /// They say all that the conditions do.
    pub(super) are_complete: bool,
}

impl Facts {
    /// What holds when `condition` has the value `outcome`.
    pub(super) fn of(condition: Value, outcome: bool) -> Self {
        let mut facts = Self { all: Vec::new(), are_complete: true };
        facts.are_complete = facts.add(condition, outcome);
        facts
    }

    /// What holds in `block`. Checks that were passed do not count against being complete.
    pub(super) fn at(loops: &Loops, block: Block) -> Self {
        let mut facts = Self { all: Vec::new(), are_complete: true };
        for after in loops.dominators(block) {
            let Some(before) = loops.only_predecessor(after) else { continue };
            let (earlier, is_check) = (facts.all.len(), passing_outcome(before).is_some());
            let understood = match (&before.successors()[..], before.flag()) {
                ([_], _) => true,
                (&[yes, no], Some(flag)) => yes != no && facts.add(flag, yes == after),
                _ => false,
            };
            facts.are_complete &= understood || is_check;
            facts.all[earlier..].iter_mut().for_each(|fact| fact.is_check = is_check);
        }
        facts
    }

    /// Returns whether the facts that it adds are equal to the condition.
    fn add(&mut self, condition: Value, outcome: bool) -> bool {
        let is = |value: Value, truth: bool| value.as_int() == Some(truth.into());
        match (condition.opcode(), outcome, &condition.operands()[..]) {
            (Some(Opcode::ICmp), _, &[left, right]) if left.ty().int_bits().is_some() => {
                let predicate = condition.predicate();
                self.compare(if outcome { predicate } else { negated(predicate) }, left, right)
            }
            (Some(Opcode::And), true, &[left, right])
            | (Some(Opcode::Or), false, &[left, right]) => {
                self.add(left, outcome) & self.add(right, outcome)
            }
            (Some(Opcode::Select), true, &[left, right, other])
            | (Some(Opcode::Select), false, &[left, other, right])
                if is(other, !outcome) =>
            {
                self.add(left, outcome) & self.add(right, outcome)
            }
            _ => false,
        }
    }

    fn compare(&mut self, predicate: Predicate, left: Value, right: Value) -> bool {
        let mut order =
            |smaller, gap, larger| self.all.push(Fact { smaller, gap, larger, is_check: false });
        match predicate {
            Predicate::Ult => order(left, 1, right),
            Predicate::Ule => order(left, 0, right),
            Predicate::Ugt => order(right, 1, left),
            Predicate::Uge => order(right, 0, left),
            Predicate::Ne if right.as_int() == Some(0) => order(right, 1, left),
            Predicate::Eq if right.as_int() == Some(0) => order(left, 0, right),
            _ => return false,
        }
        true
    }
}
