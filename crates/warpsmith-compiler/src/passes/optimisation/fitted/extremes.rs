//! The least and greatest value that an integer takes in any thread, in terms of the launch.
//!
//! Values are unsigned. An answer holds only for launches that give a value to each term that it
//! needs, which rules out wrapping. Where that would turn away ordinary launches, there is no answer.

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use warpsmith_abi::operations::Position;
use warpsmith_manifest::{Fitted, Op, Step};

use super::facts::{Fact, Facts};
use super::guard::{Guard, Term};
use crate::analysis::loops::Loops;
use crate::kernel::Kernel;
use crate::llvm::{Block, Intrinsic, Opcode, Predicate, Value};
use crate::operations;

/// A larger constant factor is likelier to be a hash's than a stride.
const LARGEST_FACTOR: u64 = 1 << 16;

#[derive(Clone)]
struct Span {
    low: Term,
    high: Term,
    needs: BTreeSet<Term>,
}

impl Span {
    fn new(low: Term, high: Term, from: &[&Self]) -> Self {
        let earlier = from.iter().flat_map(|span| span.needs.iter().copied());
        Self { low, high, needs: earlier.chain([low, high]).collect() }
    }

    fn is_exact(&self) -> bool {
        self.low == self.high
    }
}

pub(super) struct Extremes<'a> {
    guard: &'a mut Guard,
    loops: &'a Loops,
    /// The parameters that are sizes or short integers, as a guard reads them.
    params: HashMap<Value, Step>,
    block: Option<[u32; 3]>,
    /// `None` also while the answer is being worked out, which ends cycles.
    spans: HashMap<(Value, Block), Option<Span>>,
    facts: HashMap<Block, Rc<Facts>>,
}

impl<'a> Extremes<'a> {
    pub(super) fn new(
        kernel: &Kernel,
        function: Value,
        loops: &'a Loops,
        guard: &'a mut Guard,
    ) -> Self {
        let inputs = kernel.inputs.iter().filter(|input| input.part.is_passed());
        let params = (function.params().into_iter().zip(inputs).zip(0..))
            .filter_map(|((param, input), index)| match param.ty().int_bits()? {
                64 if input.is_size => Some((param, Step::Size(index))),
                32 => Some((param, Step::Param(index))),
                _ => None,
            })
            .collect();
        let (spans, facts) = Default::default();
        Self { guard, loops, params, block: kernel.block, spans, facts }
    }

    /// Has the guard make sure that the branch that ends `block` always has this outcome, if it can.
    pub(super) fn ensure_outcome(&mut self, block: Block, outcome: bool) -> bool {
        let Some(flag) = block.flag() else { return false };
        // Under a condition that is not understood, the extremes may be far from those that occur.
        let wanted = Facts::of(flag, outcome);
        wanted.are_complete && self.facts(block).are_complete && self.ensure(&wanted.all, block)
    }

    /// Has the guard make sure that `smaller <= larger` in `place`, if it can.
    pub(super) fn ensure_at_most(&mut self, smaller: Value, larger: Value, place: Block) -> bool {
        self.ensure(&[Fact { smaller, gap: 0, larger, is_check: false }], place)
    }

    /// Whether `value` is the same in all threads, and the guard can compute it.
    pub(super) fn is_exact(&mut self, value: Value, place: Block) -> bool {
        self.span(value, place).is_some_and(|span| span.is_exact())
    }

    fn ensure(&mut self, facts: &[Fact], place: Block) -> bool {
        let margin = |fact: &Fact| {
            let (smaller, gap) = (self.span(fact.smaller, place)?, self.constant(fact.gap));
            let (least, larger) =
                (self.each(Op::Add, &smaller, &gap)?, self.span(fact.larger, place)?);
            let margin = self.least_difference(&larger, &least)?;
            Some(Span::new(margin, margin, &[&least, &larger]))
        };
        let margins: Option<Vec<_>> = facts.iter().map(margin).collect();
        margins.map(|all| self.guard.require(all.into_iter().flat_map(|span| span.needs))).is_some()
    }

    fn facts(&mut self, block: Block) -> Rc<Facts> {
        self.facts.entry(block).or_insert_with(|| Rc::new(Facts::at(self.loops, block))).clone()
    }

    fn span(&mut self, value: Value, place: Block) -> Option<Span> {
        let most = u64::MAX >> 64_u32.checked_sub(value.ty().int_bits()?)?;
        if let Some(number) = value.as_int() {
            return Some(self.constant(number));
        }
        if let Some(known) = self.spans.get(&(value, place)) {
            return known.clone();
        }
        self.spans.insert((value, place), None);
        let own = self.computed(value, place).and_then(|span| self.at_most(span, most));
        let span = self.limited(value, place, own);
        self.spans.insert((value, place), span.clone());
        span
    }

    /// Tightens what is `known` of a value by the conditions that hold in `place`.
    fn limited(&mut self, value: Value, place: Block, mut known: Option<Span>) -> Option<Span> {
        if known.as_ref().is_some_and(Span::is_exact) {
            return known;
        }
        let (facts, is_limited) = (self.facts(place), known.is_some());
        // A check that was passed would seldom tighten a limit, and always lengthen the guard.
        let matters = |fact: &&Fact| fact.smaller == value && !(fact.is_check && is_limited);
        for fact in facts.all.iter().filter(matters) {
            let mut tighten = || {
                let (limit, gap) = (self.span(fact.larger, place)?, self.guard.number(fact.gap));
                // A huge constant only keeps a counter from wrapping.
                let limit = self.unless_huge(limit)?;
                // Nothing is below 0, so in such a launch no thread gets here, and any answer will do.
                let high = self.guard.apply(Op::SaturatingSub, limit.high, gap)?;
                let Some(old) = &known else {
                    return Some(Span::new(self.guard.number(0), high, &[&limit]));
                };
                Some(Span::new(old.low, self.guard.apply(Op::Min, old.high, high)?, &[old, &limit]))
            };
            known = tighten().or(known);
        }
        let mut known = known?;
        for fact in facts.all.iter().filter(|fact| fact.larger == value) {
            let mut tighten = || {
                let (limit, gap) = (self.span(fact.smaller, place)?, self.guard.number(fact.gap));
                let low = self.guard.apply(Op::Add, limit.low, gap)?;
                let low = self.guard.apply(Op::Max, known.low, low)?;
                Some(Span::new(low, known.high, &[&known, &limit]))
            };
            known = tighten().unwrap_or(known);
        }
        Some(known)
    }

    /// From a value's operands alone.
    fn computed(&mut self, value: Value, place: Block) -> Option<Span> {
        if let Some(&step) = self.params.get(&value) {
            let param = self.guard.term(step);
            return Some(Span::new(param, param, &[]));
        }
        let operands = value.operands();
        let constant = operands.get(1).and_then(|operand| operand.as_int());
        let mut operand = |index: usize| self.span(operands[index], place);
        let (op, left, right) = match (value.opcode()?, constant) {
            (Opcode::Phi, _) if place == value.block() => return self.merged(value),
            (Opcode::Phi, _) => return self.span(value, value.block()),
            (Opcode::Call, _) => {
                match value.intrinsic().filter(|_| value.ty().int_bits() >= Some(32))? {
                    Intrinsic::UnsignedMin => return self.least(&operands, place),
                    Intrinsic::UnsignedMax => (Op::Max, operand(0)?, operand(1)?),
                    _ => return self.position(operations::position(value)?),
                }
            }
            (Opcode::ZExt, _) => return operand(0),
            // A cast to fewer bits is likely meant to wrap.
            (Opcode::Trunc, _) if value.ty().int_bits()? == 32 => return operand(0),
            (Opcode::SExt, _) => {
                let (span, bits) = (operand(0)?, operands[0].ty().int_bits()?);
                return self.at_most(span, u64::MAX.unbounded_shr(65 - bits));
            }
            // As `div_ceil` has it.
            (Opcode::ICmp, Some(0)) if value.predicate() == Predicate::Ne => {
                (Op::Min, operand(0).filter(Span::is_exact)?, self.constant(1))
            }
            (Opcode::Add, _) if operands[1].as_signed().is_some_and(|step| step < 0) => {
                (Op::Sub, operand(0)?, self.constant(operands[1].as_signed()?.unsigned_abs()))
            }
            (Opcode::Add, _) => (Op::Add, operand(0)?, operand(1)?),
            (Opcode::Or, _) if value.is_disjoint() => (Op::Add, operand(0)?, operand(1)?),
            (Opcode::Sub, _) => return self.difference(value, place),
            (Opcode::Mul, None | Some(..=LARGEST_FACTOR)) => (Op::Mul, operand(0)?, operand(1)?),
            (Opcode::Shl, Some(by @ ..=16)) => (Op::Mul, operand(0)?, self.constant(1 << by)),
            (Opcode::LShr, Some(by @ ..32)) => (Op::Div, operand(0)?, self.constant(1 << by)),
            (Opcode::UDiv, _) => (Op::Div, operand(0)?, operand(1).filter(Span::is_exact)?),
            (Opcode::URem, _) => {
                let (dividend, divisor) = (operand(0), operand(1).filter(Span::is_exact)?);
                return self.remainder(dividend, &divisor);
            }
            (Opcode::And, Some(mask @ ..LARGEST_FACTOR)) if (mask + 1).is_power_of_two() => {
                let (dividend, divisor) = (operand(0), self.constant(mask + 1));
                return self.remainder(dividend, &divisor);
            }
            (Opcode::And, Some(_)) => {
                let whole = operand(0).filter(|span| !span.is_exact())?;
                return Some(Span::new(self.guard.number(0), whole.high, &[&whole]));
            }
            (Opcode::Xor | Opcode::Or, _) => {
                let (left, right) = (operand(0)?, operand(1)?);
                let bits = self.guard.as_number(left.high)? | self.guard.as_number(right.high)?;
                let high = self.guard.number(u64::MAX.unbounded_shr(bits.leading_zeros()));
                return Some(Span::new(self.guard.number(0), high, &[&left, &right]));
            }
            _ => return None,
        };
        self.each(op, &left, &right)
    }

    fn position(&mut self, position: Position) -> Option<Span> {
        let count = self.guard.term(match position {
            Position::BlockIndex(axis) | Position::GridShape(axis) => Step::Grid(axis),
            Position::ThreadIndex(axis) | Position::BlockShape(axis) => {
                self.block.map_or(Step::Block(axis), |it| Step::Number(it[axis].into()))
            }
            Position::Lane => Step::Number(32),
        });
        let count = Span::new(count, count, &[]);
        match position {
            Position::GridShape(_) | Position::BlockShape(_) => Some(count),
            // An index is less than its count.
            _ => self.remainder(None, &count),
        }
    }

    /// A phi is one of its operands. One that adds to the phi is limited by its loop's condition.
    fn merged(&mut self, phi: Value) -> Option<Span> {
        let (mut low, mut high, mut parts) = (None, self.guard.number(0), Vec::new());
        for (value, from) in phi.incoming() {
            let part = match value.operands()[..] {
                [counter, step] | [step, counter] if value.is(Opcode::Add) && counter == phi => {
                    let (counter, step) = (self.limited(phi, from, None)?, self.span(step, from)?);
                    self.each(Op::Add, &counter, &self.unless_huge(step)?)?
                }
                _ => {
                    let part = self.span(value, from)?;
                    low = Some(self.guard.apply(Op::Min, low.unwrap_or(part.low), part.low)?);
                    part
                }
            };
            high = self.guard.apply(Op::Max, high, part.high)?;
            parts.push(part);
        }
        Some(Span::new(low?, high, &parts.iter().collect::<Vec<_>>()))
    }

    fn least(&mut self, operands: &[Value], place: Block) -> Option<Span> {
        match (self.span(operands[0], place), self.span(operands[1], place)) {
            (Some(left), Some(right)) => self.each(Op::Min, &left, &right),
            (left, right) => {
                let known = self.unless_huge(left.or(right)?)?;
                Some(Span::new(self.guard.number(0), known.high, &[&known]))
            }
        }
    }

    fn difference(&mut self, value: Value, place: Block) -> Option<Span> {
        let (larger, smaller) = (value.operand(0), value.operand(1));
        let (whole, part) = (self.span(larger, place)?, self.span(smaller, place));
        let facts = self.facts(place);
        let is_ordered = value.never_wraps_unsigned()
            || facts.all.iter().any(|it| (it.smaller, it.larger) == (smaller, larger));
        if is_ordered && !(whole.is_exact() && part.as_ref().is_some_and(Span::is_exact)) {
            return Some(Span::new(self.guard.number(0), whole.high, &[&whole]));
        }
        self.each(Op::Sub, &whole, &part?)
    }

    fn remainder(&mut self, dividend: Option<Span>, divisor: &Span) -> Option<Span> {
        let (zero, one) = (self.guard.number(0), self.guard.number(1));
        let high = self.guard.apply(Op::Sub, divisor.high, one)?;
        match dividend {
            Some(exact) if exact.is_exact() => self.each(Op::Rem, &exact, divisor),
            // Anything more could fail for the dividend's sake, which need not even be an index.
            Some(small) if self.guard.as_number(small.high).is_some() => {
                let high = self.guard.apply(Op::Min, small.high, high)?;
                Some(Span::new(zero, high, &[&small, divisor]))
            }
            _ => Some(Span::new(zero, high, &[divisor])),
        }
    }

    /// For an operation that grows with its left operand, and with its right one unless that is
    /// subtracted or exact.
    fn each(&mut self, op: Op, left: &Span, right: &Span) -> Option<Span> {
        let (low, high) = match op {
            Op::Sub => (self.least_difference(left, right)?, right.low),
            _ => (self.guard.apply(op, left.low, right.low)?, right.high),
        };
        Some(Span::new(low, self.guard.apply(op, left.high, high)?, &[left, right]))
    }

    /// Two values that both vary mostly vary together, so that their extremes never meet.
    fn least_difference(&mut self, left: &Span, right: &Span) -> Option<Term> {
        let is_constant = |term| self.guard.as_number(term).is_some();
        let is_hopeless = !left.is_exact() && is_constant(left.low) && !is_constant(right.high);
        self.guard.apply(Op::Sub, left.low, right.high).filter(|_| !is_hopeless)
    }

    fn at_most(&mut self, mut span: Span, most: u64) -> Option<Span> {
        if most < u64::MAX {
            let most = self.guard.number(most);
            span.needs.insert(self.guard.apply(Op::Sub, most, span.high)?);
        }
        Some(span)
    }

    fn unless_huge(&self, span: Span) -> Option<Span> {
        self.guard
            .as_number(span.high)
            .is_none_or(|high| high <= Fitted::LARGEST_SIZE)
            .then_some(span)
    }

    fn constant(&mut self, number: u64) -> Span {
        let number = self.guard.number(number);
        Span::new(number, number, &[])
    }
}
