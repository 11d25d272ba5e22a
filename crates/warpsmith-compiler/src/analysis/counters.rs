//! Recognises loop counters, and the conditions that limit them.

use super::checks::passing_outcome;
use super::loops::{Loop, Loops};
use crate::llvm::{Block, Opcode, Predicate, Value};

/// A phi that changes by the same amount on every trip.
#[derive(Clone, Copy)]
pub(crate) struct Counter {
    pub(crate) phi: Value,
    pub(crate) start: Value,
    /// In bytes, for a pointer.
    pub(crate) step: Value,
    pub(crate) limit: Option<Limit>,
}

/// What holds of a counter in `from`, and so in every trip that goes round again.
#[derive(Clone, Copy)]
pub(crate) struct Limit {
    /// With the counter on its left.
    pub(crate) predicate: Predicate,
    pub(crate) bound: Value,
    pub(crate) from: Block,
}

impl Counter {
    pub(crate) fn counts_up(self) -> bool {
        let below = |limit: Limit| {
            matches!(limit.predicate, Predicate::Ult | Predicate::Slt | Predicate::Ne)
        };
        self.step.as_int() == Some(1)
            && !self.phi.ty().is_pointer()
            && self.limit.is_some_and(below)
    }

    pub(crate) fn counts_down(self) -> bool {
        let above = |limit: Limit| matches!(limit.predicate, Predicate::Ugt | Predicate::Ne);
        self.step.as_signed() == Some(-1)
            && !self.phi.ty().is_pointer()
            && self.limit.is_some_and(above)
    }

    /// As a slice's iterator does.
    pub(crate) fn walks_to_end(self) -> bool {
        let at_end = |limit: Limit| limit.predicate == Predicate::Ne;
        self.phi.ty().is_pointer()
            && self.step.as_signed().is_some_and(|step| step > 0)
            && self.limit.is_some_and(at_end)
    }

    /// Whether its start and limit give the number of trips.
    pub(crate) fn is_trip_count(self) -> bool {
        self.counts_up() || self.counts_down() || self.walks_to_end()
    }
}

pub(crate) fn all<'a>(loops: &'a Loops, owner: &'a Loop) -> impl Iterator<Item = Counter> + 'a {
    let phis = owner.header.instructions().into_iter().take_while(|phi| phi.is(Opcode::Phi));
    phis.filter_map(|phi| counter(loops, owner, phi))
}

fn counter(loops: &Loops, owner: &Loop, phi: Value) -> Option<Counter> {
    let (&[latch], &[entry]) = (&owner.latches[..], &owner.entries[..]) else { return None };
    let from = |block| {
        phi.incoming().into_iter().find(|&(_, other)| other == block).map(|(value, _)| value)
    };
    let (start, next) = (from(entry)?, from(latch)?);
    let step = match next.operands()[..] {
        [left, step] if left == phi && (next.is(Opcode::Add) || next.is_byte_offset()) => step,
        [step, right] if right == phi && next.is(Opcode::Add) => step,
        _ => return None,
    };
    let on_the_way = loops.dominators(latch).take_while(|&block| block != owner.header);
    // The check of `b[k]` limits `k` too, but says nothing about the code before it.
    let limit = on_the_way
        .filter_map(|block| limit(loops, phi, block))
        .filter(|limit| !owner.defines(limit.bound))
        .min_by_key(|limit| loops.only_predecessor(limit.from).and_then(passing_outcome).is_some());
    (!owner.defines(step)).then_some(Counter { phi, start, step, limit })
}

/// What the branch into `block` says about `phi`.
fn limit(loops: &Loops, phi: Value, block: Block) -> Option<Limit> {
    let before = loops.only_predecessor(block)?;
    let [yes, no] = before.successors()[..] else { return None };
    let (predicate, left, right) = comparison(before, yes == block).filter(|_| yes != no)?;
    match (left == phi, right == phi) {
        (true, false) => Some(Limit { predicate, bound: right, from: block }),
        (false, true) => Some(Limit { predicate: swapped(predicate), bound: left, from: block }),
        _ => None,
    }
}

/// The comparison that holds when the condition that ends `block` has the value `outcome`.
pub(crate) fn comparison(block: Block, outcome: bool) -> Option<(Predicate, Value, Value)> {
    let condition = block.flag()?;
    let predicate = condition.is(Opcode::ICmp).then(|| condition.predicate())?;
    Some((
        if outcome { predicate } else { negated(predicate) },
        condition.operand(0),
        condition.operand(1),
    ))
}

/// Each row is a predicate, its negation, and the predicate for swapped operands.
const PREDICATES: [[Predicate; 3]; 10] = {
    use Predicate::*;
    [
        [Eq, Ne, Eq],
        [Ne, Eq, Ne],
        [Ult, Uge, Ugt],
        [Ule, Ugt, Uge],
        [Ugt, Ule, Ult],
        [Uge, Ult, Ule],
        [Slt, Sge, Sgt],
        [Sle, Sgt, Sge],
        [Sgt, Sle, Slt],
        [Sge, Slt, Sle],
    ]
};

fn related(predicate: Predicate) -> [Predicate; 3] {
    PREDICATES.into_iter().find(|row| row[0] == predicate).expect("the table has them all")
}

pub(crate) fn negated(predicate: Predicate) -> Predicate {
    related(predicate)[1]
}

pub(crate) fn swapped(predicate: Predicate) -> Predicate {
    related(predicate)[2]
}
