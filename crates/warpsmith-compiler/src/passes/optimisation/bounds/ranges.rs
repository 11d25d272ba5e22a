//! Writes code, before a loop, for the least and greatest value that an expression takes in it.
//!
//! Ranges are unsigned and 64 bits wide. Each step adds the conditions under which it cannot wrap,
//! and the ranges mean something only if all of them hold.

use crate::analysis::counters::{self, Counter, comparison, swapped};
use crate::analysis::loops::{Loop, Loops};
use crate::llvm::Opcode::{self, Add, LShr, Mul, Sub, UDiv};
use crate::llvm::Predicate::{self, Eq, Ne, Slt, Uge, Ugt, Ule, Ult};
use crate::llvm::{Block, Builder, Context, Type, Value};

/// How many instructions one check may look at.
const BUDGET: u32 = 64;

#[derive(Clone, Copy)]
struct Range {
    low: Value,
    high: Value,
}

pub(super) struct Ranges<'a> {
    builder: Builder,
    wide: Type,
    loops: &'a Loops,
    outer: &'a Loop,
    conditions: Vec<Value>,
    /// The block whose check is being proved. Limits hold only in the blocks that they guard.
    place: Block,
    budget: u32,
}

impl<'a> Ranges<'a> {
    pub(super) fn new(context: Context, loops: &'a Loops, outer: &'a Loop, before: Value) -> Self {
        let (builder, wide) = (Builder::before(context, before), context.int(64));
        Self { builder, wide, loops, outer, conditions: Vec::new(), place: outer.header, budget: 0 }
    }

    /// Adds conditions under which the branch that ends `block` always has this `outcome`.
    pub(super) fn prove(&mut self, block: Block, outcome: bool) -> bool {
        let known = self.conditions.len();
        (self.place, self.budget) = (block, BUDGET);
        let mut attempt = || {
            let (predicate, smaller, larger) = match comparison(block, outcome)? {
                (predicate @ (Ult | Ule), left, right) => (predicate, left, right),
                (predicate @ (Ugt | Uge), left, right) => (swapped(predicate), right, left),
                // LLVM writes `i < len` so when `i` counts up from 0.
                (Ne, left, right) if self.outer.defines(left) => (Ult, left, right),
                (Ne, left, right) => (Ult, right, left),
                _ => return None,
            };
            let (smaller, larger) = (self.range(smaller)?, self.range(larger)?);
            self.require(predicate, smaller.high, larger.low);
            Some(())
        };
        let proved = attempt().is_some();
        if !proved {
            self.conditions.truncate(known);
        }
        proved
    }

    /// Whether all that was proved holds.
    pub(super) fn finish(self) -> Value {
        let all =
            self.conditions.iter().copied().reduce(|a, b| self.builder.binary(Opcode::And, a, b));
        all.expect("something was proved")
    }

    fn require(&mut self, predicate: Predicate, left: Value, right: Value) {
        self.conditions.push(self.builder.compare(predicate, left, right));
    }

    fn at_most(&mut self, range: Range, most: u64) -> Range {
        self.require(Ule, range.high, self.wide.constant(most));
        range
    }

    fn constant(&self, low: u64, high: u64) -> Range {
        Range { low: self.wide.constant(low), high: self.wide.constant(high) }
    }

    fn each(&self, opcode: Opcode, a: Range, b: Range) -> Range {
        Range {
            low: self.builder.binary(opcode, a.low, b.low),
            high: self.builder.binary(opcode, a.high, b.high),
        }
    }

    fn add(&mut self, a: Range, b: Range) -> Range {
        let sum = self.each(Add, a, b);
        self.require(Uge, sum.high, a.high);
        sum
    }

    fn subtract(&mut self, a: Range, b: Range) -> Range {
        self.require(Uge, a.low, b.high);
        self.each(Sub, a, Range { low: b.high, high: b.low })
    }

    fn multiply(&mut self, a: Range, b: Range) -> Range {
        // Short factors are cheaper to test for than a short product.
        match (a.high.as_int(), b.high.as_int()) {
            (_, Some(factor)) => self.at_most(a, u64::MAX / factor.max(1)),
            (Some(factor), _) => self.at_most(b, u64::MAX / factor.max(1)),
            _ => self.at_most(self.each(Opcode::Or, a, b), u32::MAX.into()),
        };
        self.each(Mul, a, b)
    }

    fn range(&mut self, value: Value) -> Option<Range> {
        let bits = value.ty().int_bits().filter(|&bits| bits <= 64)?;
        if !self.outer.defines(value) {
            return Some(self.exactly(value));
        }
        self.budget = self.budget.checked_sub(1)?;
        let (operands, most) = (value.operands(), u64::MAX >> (64 - bits));
        let constant = operands.get(1).and_then(|operand| operand.as_int());
        let range = match (value.opcode()?, constant) {
            (Opcode::And, Some(mask)) => self.constant(0, mask),
            (Opcode::URem, Some(divisor)) => self.constant(0, divisor.checked_sub(1)?),
            (Opcode::Phi, _) => self.counter(value)?,
            (opcode, _) => {
                let first = self.range(*operands.first()?)?;
                match (opcode, constant) {
                    (Opcode::ZExt | Opcode::Trunc, _) => first,
                    (Opcode::SExt, _) => {
                        self.at_most(first, u64::MAX >> (65 - operands[0].ty().int_bits()?))
                    }
                    (Add, Some(negative)) if negative > most / 2 => self
                        .subtract(first, self.constant(most - negative + 1, most - negative + 1)),
                    (Opcode::Shl, Some(bits @ ..64)) => {
                        self.multiply(first, self.constant(1 << bits, 1 << bits))
                    }
                    (LShr, Some(by @ ..64)) | (UDiv, Some(by @ 1..)) => {
                        self.each(opcode, first, self.constant(by, by))
                    }
                    (Opcode::Or, _) if !value.is_disjoint() => return None,
                    (Add | Opcode::Or | Sub | Mul, _) => {
                        let second = self.range(operands[1])?;
                        match opcode {
                            Sub => self.subtract(first, second),
                            Mul => self.multiply(first, second),
                            _ => self.add(first, second),
                        }
                    }
                    _ => return None,
                }
            }
        };
        Some(self.at_most(range, most))
    }

    /// A value from before the loop.
    fn exactly(&self, value: Value) -> Range {
        // It may be poison if the loop never uses it, and the test must not be.
        let value = if value.as_int().is_some() { value } else { self.builder.freeze(value) };
        let value = self.builder.cast(
            if value.ty().is_pointer() { Opcode::PtrToInt } else { Opcode::ZExt },
            value,
            self.wide,
        );
        Range { low: value, high: value }
    }

    /// A counter is its start plus its step times the trips so far.
    fn counter(&mut self, phi: Value) -> Option<Range> {
        let loops = self.loops;
        let owner = loops.innermost(phi.block()).filter(|owner| owner.header == phi.block())?;
        let counters: Vec<_> = counters::all(loops, owner).collect();
        let counter = *counters.iter().find(|counter| counter.phi == phi)?;
        let place = self.place;
        let counts = |other: &Counter| {
            other.is_trip_count()
                && owner.blocks.contains(&place)
                && other.limit.is_some_and(|limit| loops.dominates(limit.from, place))
        };
        if counts(&counter) {
            return self.span(counter);
        }
        let clock = counters.into_iter().find(counts)?;
        let span = self.span(clock)?;
        let mut last_trip = self.builder.binary(Sub, span.high, span.low);
        if clock.walks_to_end() {
            last_trip =
                self.builder.binary(UDiv, last_trip, self.wide.constant(clock.step.as_int()?));
        }
        let (start, step) = (self.range(counter.start)?, self.range(counter.step)?);
        let travelled = self.multiply(Range { low: self.wide.zero(), high: last_trip }, step);
        Some(self.add(start, travelled))
    }

    /// The values that a trip count has where its limit holds.
    fn span(&mut self, counter: Counter) -> Option<Range> {
        let limit = counter.limit?;
        let (start, bound) = if counter.walks_to_end() {
            let outside = |value| (!self.outer.defines(value)).then(|| self.exactly(value));
            (outside(counter.start)?, outside(limit.bound)?)
        } else {
            (self.range(counter.start)?, self.range(limit.bound)?)
        };
        let (lower, upper) = if counter.counts_down() { (bound, start) } else { (start, bound) };
        // The loop runs at all; and one that stops at equality starts on the right side of it.
        self.require(Ult, lower.low, upper.high);
        match limit.predicate {
            Ne => self.require(Ule, lower.high, upper.low),
            Slt => {
                let positive = u64::MAX >> (65 - counter.phi.ty().int_bits()?);
                self.at_most(lower, positive);
                self.at_most(upper, positive);
            }
            _ => {}
        }
        let one = self.wide.constant(1);
        if counter.counts_down() {
            return Some(Range { low: self.builder.binary(Add, lower.low, one), high: upper.high });
        }
        let step = self.wide.constant(counter.step.as_int()?);
        let rest = self.builder.binary(
            Opcode::URem,
            self.builder.binary(Sub, upper.high, lower.low),
            step,
        );
        self.require(Eq, rest, self.wide.zero());
        Some(Range { low: lower.low, high: self.builder.binary(Sub, upper.high, step) })
    }
}
