//! Takes a branch's condition apart, and proves that it has one outcome.

use super::super::guard::{Need, range_of};
use super::{Facts, Number, Prover, bits};
use crate::analysis::counters::negated;
use crate::llvm::{Intrinsic, Opcode, Predicate, Value};

/// A condition, taken apart for one of its outcomes.
pub(super) enum Shape {
    /// Each of these values has its outcome.
    All(Vec<(Value, bool)>),
    /// At least one of them has.
    Any([(Value, bool); 2]),
    /// The first value plus the gap is at most the second. The flag says whether they have signs.
    Order(Value, i128, Value, bool),
    Equal(Value, Value),
    Unequal(Value, Value),
    /// The call's arithmetic does not overflow.
    Exact(Value, Opcode, bool),
    Unknown,
}

pub(super) fn shape(condition: Value, outcome: bool) -> Shape {
    use Predicate::{Eq, Ne, Sge, Sgt, Sle, Slt, Uge, Ugt, Ule, Ult};
    let is = |value: Value, truth: bool| value.as_int() == Some(truth.into());
    let join = |is_and: bool, left, right| match [(left, outcome), (right, outcome)] {
        parts if is_and == outcome => Shape::All(parts.into()),
        parts => Shape::Any(parts),
    };
    match (condition.opcode(), &condition.operands()[..]) {
        _ if is(condition, outcome) => Shape::All(Vec::new()),
        (Some(Opcode::And), &[left, right]) => join(true, left, right),
        (Some(Opcode::Or), &[left, right]) => join(false, left, right),
        (Some(Opcode::Select), &[left, right, other]) if is(other, false) => {
            join(true, left, right)
        }
        (Some(Opcode::Select), &[left, other, right]) if is(other, true) => {
            join(false, left, right)
        }
        (Some(Opcode::Xor), &[inner, other]) if is(other, true) => {
            Shape::All(vec![(inner, !outcome)])
        }
        (Some(Opcode::ICmp), &[left, right]) if bits(left).is_some() => {
            match if outcome { condition.predicate() } else { negated(condition.predicate()) } {
                Eq => Shape::Equal(left, right),
                Ne => Shape::Unequal(left, right),
                _ if left.ty().is_pointer() => Shape::Unknown,
                it @ (Ult | Slt) => Shape::Order(left, 1, right, it == Slt),
                it @ (Ule | Sle) => Shape::Order(left, 0, right, it == Sle),
                it @ (Ugt | Sgt) => Shape::Order(right, 1, left, it == Sgt),
                it @ (Uge | Sge) => Shape::Order(right, 0, left, it == Sge),
            }
        }
        (Some(Opcode::ExtractValue), &[call]) if !outcome && condition.field_index() == 1 => {
            match call.intrinsic().filter(|_| bits(call.operand(0)).is_some()) {
                Some(Intrinsic::Checked { opcode, signed }) => Shape::Exact(call, opcode, signed),
                _ => Shape::Unknown,
            }
        }
        _ => Shape::Unknown,
    }
}

impl Prover<'_> {
    /// What gives a `condition` this `outcome` where the `facts` hold.
    pub(in super::super) fn outcome(
        &mut self,
        condition: Value,
        outcome: bool,
        facts: &Facts,
    ) -> Option<Need> {
        let needs = match self.spend().then(|| shape(condition, outcome))? {
            Shape::All(parts) => parts
                .into_iter()
                .map(|(part, outcome)| self.outcome(part, outcome, facts))
                .collect::<Option<_>>()?,
            Shape::Any(parts) => {
                let ways = parts.map(|(part, outcome)| self.outcome(part, outcome, facts));
                return ways.into_iter().flatten().reduce(|a, b| self.guard.either(a, b));
            }
            Shape::Order(smaller, gap, larger, signed) => {
                let [smaller, larger] =
                    [smaller, larger].map(|side| self.read(side, signed, facts));
                vec![self.at_most(&Number { is: &smaller.is + gap, ..smaller }, &larger, facts)?]
            }
            Shape::Equal(left, right) => {
                let (left, right) = (self.number(left), self.number(right));
                vec![self.at_most(&left, &right, facts)?, self.at_most(&right, &left, facts)?]
            }
            Shape::Unequal(left, right) => {
                // A product of sizes, as a divisor is, will have to fit as a signed number too.
                let most = range_of(bits(left)?, left.is(Opcode::Mul))[1];
                let (left, right) = (self.number(left), self.number(right));
                let difference = self.combine(Opcode::Sub, &left, &right)?;
                let ways =
                    [[1, most], [-most, -1]].map(|range| self.within(&difference, range, facts));
                return ways.into_iter().flatten().reduce(|a, b| self.guard.either(a, b));
            }
            Shape::Exact(call, opcode, signed) => {
                let [left, right] =
                    [0, 1].map(|index| self.read(call.operand(index), signed, facts));
                let result = self.combine(opcode, &left, &right)?;
                vec![self.within(&result, range_of(bits(call.operand(0))?, signed), facts)?]
            }
            Shape::Unknown => return None,
        };
        Some(self.guard.all(needs))
    }
}
