//! Comparisons of two values that vary in the same way, such as the ends of `x[rank * n..][..n]`. Each
//! thread has its own, but their distance is uniform, and so is the number of trips of a loop between them.
//!
//! Both are multiplied out to polynomials, whose varying terms must then cancel.

use std::collections::{BTreeMap, HashSet};

use super::dataflow::{Flow, Level};
use super::ranges::{Ranges, unchecked};
use crate::llvm::{Block, Intrinsic, Opcode, Predicate, Value};

/// How many values to look at for one question, and how many terms a product may have.
const FUEL: u32 = 256;
const MOST_TERMS: usize = 64;

/// The level of a comparison or a subtraction, if that is lower than its `natural` one.
pub(super) fn level(
    instruction: Value,
    natural: Level,
    flow: &Flow<'_>,
    ranges: &Ranges,
) -> Option<Level> {
    let (opcode, holder) = unchecked(instruction);
    if !matches!(opcode?, Opcode::ICmp | Opcode::Sub) {
        return None;
    }
    let (left, right) = (holder.operand(0), holder.operand(1));
    let is_equality = instruction.is(Opcode::ICmp) && instruction.predicate().is_equality();
    let pointer =
        if left.is(Opcode::PtrToInt) && width(left) == Some(64) { left.operand(0) } else { left };
    if is_equality && pointer.ty().is_pointer() && right == right.ty().zero() {
        return Some(nullness(pointer, holder.block(), flow, ranges))
            .filter(|&level| level < natural);
    }
    let bits = width(left)?;
    let cancels = |level| {
        let mut sums = Sums { flow, ranges, level, bits, atoms: Vec::new(), fuel: FUEL };
        let difference =
            sums.of(left).zip(sums.of(right)).map(|(left, right)| add(left, &right, u64::MAX));
        difference.is_some_and(|it| sums.varying(it).is_empty())
    };
    // Otherwise one side may wrap in only some of the threads.
    let is_small = |side: Value| {
        !side.ty().is_pointer() && ranges.most(side, holder.block()) >> (bits - 1) == 0
    };
    let is_order = instruction.is(Opcode::ICmp) && !is_equality;
    natural.improve(cancels).filter(|_| !is_order || (is_small(left) && is_small(right)))
}

fn width(value: Value) -> Option<u32> {
    if value.ty().is_pointer() {
        Some(64)
    } else {
        value.ty().int_bits().filter(|&bits| bits <= 64)
    }
}

/// Among which threads a `pointer` is null in all or in none, when they use it in `block`. That is how rustc
/// tells `None` from `Some(&x)`.
fn nullness(pointer: Value, block: Block, flow: &Flow<'_>, ranges: &Ranges) -> Level {
    let (mut level, mut seen, mut stack) = (Level::Grid, HashSet::new(), vec![(pointer, block)]);
    while let Some((value, block)) = stack.pop() {
        if value.is_constant()
            || !seen.insert((value, block))
            || is_assumed_not_null(value, block, ranges)
        {
            continue;
        }
        let operand = |index| (value.operand(index), value.block());
        let (own, sources) = match value.opcode() {
            Some(Opcode::GetElementPtr) if value.stays_in_bounds() => {
                (Level::Grid, vec![operand(0)])
            }
            Some(Opcode::Select) => (flow.level(value.operand(0)), vec![operand(1), operand(2)]),
            Some(Opcode::Phi) => {
                (flow.meeting(value).map_or(Level::Grid, |it| it.0), value.incoming())
            }
            _ => (flow.level(value), Vec::new()),
        };
        level = level.max(own);
        stack.extend(sources);
    }
    level
}

/// Whether rustc has said, on the way to `block`, that `pointer` is a reference.
fn is_assumed_not_null(pointer: Value, block: Block, ranges: &Ranges) -> bool {
    let is_test = |it: &Value| {
        it.is(Opcode::ICmp)
            && it.predicate() == Predicate::Ne
            && it.operand(1) == pointer.ty().zero()
    };
    let mut uses = pointer.users().into_iter().filter(is_test).flat_map(Value::users);
    uses.any(|it| it.calls(Intrinsic::Assume) && ranges.loops.dominates(it.block(), block))
}

/// For each product of atoms, which are given by their sorted indices, its factor. Arithmetic wraps.
type Sum = BTreeMap<Vec<usize>, u64>;

/// `sum + factor * other`.
fn add(mut sum: Sum, other: &Sum, factor: u64) -> Sum {
    for (term, times) in other {
        let total = sum.entry(term.clone()).or_default();
        *total = total.wrapping_add(times.wrapping_mul(factor));
    }
    sum
}

fn multiply(left: &Sum, right: &Sum) -> Option<Sum> {
    let mut product = Sum::new();
    for (first, factor) in left {
        for (second, other) in right {
            let mut term = [&first[..], second].concat();
            term.sort_unstable();
            product = add(product, &Sum::from([(term, *other)]), *factor);
        }
    }
    (product.len() <= MOST_TERMS).then_some(product)
}

/// What is not multiplied out further.
#[derive(Clone, Copy, PartialEq)]
enum Atom {
    /// A value, without a sign.
    Whole(Value),
    /// The uniform part of a phi: how far a loop has moved it.
    Progress(Value),
}

struct Sums<'a> {
    flow: &'a Flow<'a>,
    ranges: &'a Ranges,
    /// What counts as uniform.
    level: Level,
    /// Sums are right in this many low bits.
    bits: u32,
    atoms: Vec<Atom>,
    fuel: u32,
}

impl Sums<'_> {
    fn atom(&mut self, atom: Atom) -> Sum {
        let index = self.atoms.iter().position(|&it| it == atom).unwrap_or_else(|| {
            self.atoms.push(atom);
            self.atoms.len() - 1
        });
        Sum::from([(vec![index], 1)])
    }

    /// The terms of a `sum` that may vary. A pointer does, as a number, even where its target is uniform.
    fn varying(&self, mut sum: Sum) -> Sum {
        let varies = |&atom: &usize| match self.atoms[atom] {
            Atom::Whole(value) => value.ty().is_pointer() || self.flow.level(value) > self.level,
            Atom::Progress(_) => false,
        };
        sum.values_mut().for_each(|factor| *factor &= u64::MAX >> (64 - self.bits));
        sum.retain(|term, factor| *factor != 0 && term.iter().any(varies));
        sum
    }

    fn of(&mut self, value: Value) -> Option<Sum> {
        self.fuel = self.fuel.checked_sub(1)?;
        let (bits, (opcode, holder)) = (width(value)?, unchecked(value));
        if let Some(constant) = value.as_int() {
            return Some(Sum::from([(Vec::new(), constant)]));
        }
        let (ranges, is_wide) = (self.ranges, bits >= self.bits);
        let is_exact = || is_wide || ranges.never_wraps(value);
        let mut operand = |index| self.of(holder.operand(index));
        match opcode {
            Some(Opcode::ZExt) => operand(0),
            Some(Opcode::PtrToInt) if bits == 64 => operand(0),
            Some(Opcode::Trunc) if is_exact() => operand(0),
            Some(Opcode::SExt) if ranges.never_wraps(value) => operand(0),
            Some(Opcode::Add) if is_exact() => Some(add(operand(0)?, &operand(1)?, 1)),
            Some(Opcode::Sub) if is_exact() => Some(add(operand(0)?, &operand(1)?, u64::MAX)),
            Some(Opcode::Mul) if is_exact() => multiply(&operand(0)?, &operand(1)?),
            Some(Opcode::GetElementPtr) if let Some((_, size)) = self.step(value) => {
                Some(add(self.of(value.operand(0))?, &self.of(value.operand(1))?, size))
            }
            Some(Opcode::Phi) if is_wide && let Some(start) = self.start(value) => {
                Some(add(start, &self.atom(Atom::Progress(value)), 1))
            }
            _ => Some(self.atom(Atom::Whole(value))),
        }
    }

    /// The index of an `offset` from a pointer, and the bytes of each unit.
    fn step(&self, offset: Value) -> Option<(Value, u64)> {
        self.ranges.context.single_index(offset).filter(|(index, _)| width(*index) == Some(64))
    }

    /// The varying terms of a `phi`, if they are the same whichever way a thread has come, and all threads
    /// add the same to them.
    fn start(&mut self, phi: Value) -> Option<Sum> {
        let (mut phis, mut starts, mut seen, mut stack) =
            (Vec::new(), Vec::new(), HashSet::from([phi]), vec![phi]);
        let is_uniform = |value| self.flow.level(value) <= self.level;
        // A choice that is made before the loop is just its start.
        let loops = &self.ranges.loops;
        let is_before =
            |value: Value| loops.innermost(phi.block()).is_some_and(|each| !each.defines(value));
        while let Some(value) = stack.pop() {
            let (opcode, holder) = unchecked(value);
            let sources = match opcode {
                Some(Opcode::Phi)
                    if self.flow.chooses_alike(value, self.level) && !is_before(value) =>
                {
                    phis.push(value);
                    value.operands()
                }
                Some(Opcode::Phi) if value == phi => return None,
                Some(Opcode::Add | Opcode::Sub) if is_uniform(holder.operand(1)) => {
                    vec![holder.operand(0)]
                }
                Some(Opcode::GetElementPtr)
                    if self.step(value).is_some_and(|it| is_uniform(it.0)) =>
                {
                    vec![value.operand(0)]
                }
                _ => {
                    starts.push(value);
                    continue;
                }
            };
            stack.extend(sources.into_iter().filter(|&it| !it.is_undefined() && seen.insert(it)));
        }
        let mut all = starts.into_iter().map(|start| self.of(start).map(|sum| self.varying(sum)));
        let first = all.next()??;
        let agree = all.all(|other| other.as_ref() == Some(&first));
        // A value that a loop computes anew is not the one that a phi has kept from the trip before.
        let is_older = |&atom: &usize| {
            let (Atom::Whole(value) | Atom::Progress(value)) = self.atoms[atom];
            let precedes = |phi: &Value| {
                value.block() != phi.block()
                    && self.ranges.loops.dominates(value.block(), phi.block())
            };
            !value.is_instruction() || phis.iter().all(precedes)
        };
        (agree && first.keys().flatten().all(is_older)).then_some(first)
    }
}
