//! What the branches on the way to a block say about integers.

use std::collections::HashSet;
use std::rc::Rc;

use warpsmith_manifest::Op;

use super::super::guard::{Polynomial, range_of};
use super::conditions::{Shape, shape};
use super::{Number, Prover, Source, bits};
use crate::analysis::checks::{exits, passing_outcome};
use crate::llvm::{Block, Opcode, Value};

/// How close a fact comes to what the threads really do.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Trust {
    /// Some thread is likely to reach the limit, so a launch that fails a proof by it would panic.
    Tight,
    /// It is as good, but worth trying only if no other has worked.
    Spare,
    /// The limit may be far away, as that of a bounds check is. It is used only as a last resort.
    Loose,
}

/// That `margin` is at least 0.
pub(super) struct Fact {
    pub(super) margin: Number,
    pub(super) trust: Trust,
    /// For one half of an equation, a mark that it shares with the other half.
    pub(super) pair: Rc<()>,
}

impl Fact {
    pub(super) fn new(margin: Number, trust: Trust) -> Rc<Self> {
        Rc::new(Self {
            margin: Number { is: margin.is.reduced(), ..margin },
            trust,
            pair: Rc::new(()),
        })
    }

    /// The two facts which say that `zero` is 0.
    pub(super) fn equation(zero: Polynomial) -> [Rc<Self>; 2] {
        let pair = Rc::new(());
        [-&zero, zero]
            .map(|it| Rc::new(Self { margin: it.into(), trust: Trust::Tight, pair: pair.clone() }))
    }
}

#[derive(Clone)]
pub(in super::super) struct Facts {
    pub(super) all: Vec<Rc<Fact>>,
    /// They say all that the conditions do. If not, the worst case of a proof may never occur.
    pub(in super::super) are_complete: bool,
}

impl Facts {
    pub(super) const NONE: Self = Self { all: Vec::new(), are_complete: true };

    pub(super) fn only(margin: Polynomial) -> Self {
        Self { all: vec![Fact::new(margin.into(), Trust::Tight)], ..Self::NONE }
    }

    pub(super) fn add(&mut self, fact: &Rc<Fact>) {
        if !self.all.iter().any(|other| Rc::ptr_eq(fact, other)) {
            self.all.push(fact.clone());
        }
    }
}

impl Prover<'_> {
    /// What holds in `block`.
    pub(in super::super) fn facts(&mut self, block: Block) -> Facts {
        if let Some(known) = self.known.facts.get(&block) {
            return known.clone();
        }
        let mut facts =
            match (self.loops.only_predecessor(block), self.loops.dominators(block).nth(1)) {
                (Some(before), _) => self.edge(before, block),
                (_, Some(dominator)) => self.facts(dominator),
                _ => Facts::NONE,
            };
        facts.are_complete &= !self.hides_conditions(block);
        self.add_invariants(block, &mut facts);
        self.known.facts.insert(block, facts.clone());
        facts
    }

    /// Whether more decides which threads run `block` than the branches of its dominators: it is one of
    /// several ways on from the last of them, or it starts a loop that an earlier trip can end early.
    fn hides_conditions(&self, block: Block) -> bool {
        if let Some(each) = self.loops.innermost(block).filter(|each| each.header == block) {
            return exits(each).len() > 1;
        }
        let start = self
            .loops
            .dominators(block)
            .nth(1)
            .filter(|_| self.loops.only_predecessor(block).is_none());
        let (mut seen, mut stack) = (HashSet::from([block]), Vec::from_iter(start));
        while let Some(next) = stack.pop() {
            if next.terminator().is(Opcode::Ret) {
                return true;
            }
            stack.extend(next.successors().into_iter().filter(|&it| seen.insert(it)));
        }
        false
    }

    /// What holds on the way `from` one block `to` the next.
    pub(super) fn edge(&mut self, from: Block, to: Block) -> Facts {
        let (before, successors) = (self.facts(from), from.successors());
        let mut facts = match (from.flag(), &successors[..]) {
            (_, [_]) => return before,
            _ if self.ignores(from) => return before,
            (Some(flag), &[yes, no]) if yes != no => self.assume(&before, flag, yes == to),
            _ => self.switch(before.clone(), from, to),
        };
        if passing_outcome(from).is_some() {
            let loosen = |fact: &Rc<Fact>| Fact::new(fact.margin.clone(), Trust::Loose);
            let added: Vec<_> = facts.all.split_off(before.all.len()).iter().map(loosen).collect();
            facts.all.extend(added);
            facts.are_complete = before.are_complete;
        } else if self.is_only_way_out(from, to) {
            facts.are_complete = before.are_complete;
        }
        facts
    }

    /// Whether every thread that finishes some loop leaves it by this edge.
    fn is_only_way_out(&self, from: Block, to: Block) -> bool {
        self.loops
            .innermost(from)
            .is_some_and(|each| !each.blocks.contains(&to) && exits(each) == [from])
    }

    fn switch(&mut self, mut facts: Facts, from: Block, to: Block) -> Facts {
        let end = from.terminator();
        let cases = if end.is(Opcode::Switch) { end.cases() } else { Vec::new() };
        let is_default = from.successors()[0] == to;
        match cases.iter().filter(|case| case.1 == to).collect::<Vec<_>>()[..] {
            _ if cases.is_empty() || bits(end.operand(0)).is_none() => facts.are_complete = false,
            [&(label, _)] if !is_default => {
                self.assume_shape(&mut facts, Shape::Equal(end.operand(0), label))
            }
            [] if cases.len() <= 8 => {
                cases.iter().for_each(|case| {
                    self.assume_shape(&mut facts, Shape::Unequal(end.operand(0), case.0))
                });
            }
            _ => facts.are_complete = false,
        }
        facts
    }

    /// The `facts`, and what follows from the `outcome` of a `condition`.
    pub(in super::super) fn assume(
        &mut self,
        facts: &Facts,
        condition: Value,
        outcome: bool,
    ) -> Facts {
        let mut facts = facts.clone();
        self.assume_shape(&mut facts, shape(condition, outcome));
        facts
    }

    fn assume_shape(&mut self, facts: &mut Facts, known: Shape) {
        match known {
            // Conditions can share their parts, and so have exponentially many.
            Shape::All(parts) if self.spend() => {
                parts
                    .into_iter()
                    .for_each(|(part, outcome)| self.assume_shape(facts, shape(part, outcome)));
            }
            Shape::Order(smaller, gap, larger, signed) => {
                let larger = self.read(larger, signed, facts);
                let low = self.in_one_test(smaller, &larger, signed, facts);
                let smaller = low.unwrap_or_else(|| self.read(smaller, signed, facts));
                let need = self.guard.both(smaller.need, larger.need);
                self.add_fact(facts, Number { is: &(&larger.is - &smaller.is) + -gap, need });
            }
            Shape::Equal(left, right) if !left.ty().is_pointer() => {
                let signed = super::values::looks_signed(left);
                let [left, right] = [left, right].map(|side| self.read(side, signed, facts));
                let (zero, need) = (&left.is - &right.is, self.guard.both(left.need, right.need));
                [-&zero, zero].into_iter().for_each(|is| self.add_fact(facts, Number { is, need }));
            }
            // Polynomials that are equal would give equal values, so nothing need be in range.
            Shape::Unequal(left, right) => {
                let (left, right) = (self.number(left), self.number(right));
                let (difference, need) =
                    (&left.is - &right.is, self.guard.both(left.need, right.need));
                if self.guard.atoms.is_fixed(&difference) {
                    let distance = self.guard.atoms.computed(Op::Max, &difference, &-&difference);
                    return self.add_fact(facts, Number { is: &distance + -1, need });
                }
                facts.are_complete &= !self.has_data(&difference);
                let sides =
                    [-&difference, difference].map(|side| Some((self.prove(&side, facts)?, side)));
                if let Some((sign, side)) =
                    sides.into_iter().flatten().max_by_key(|it| self.guard.is_cheap(it.0))
                {
                    let need = self.guard.both(need, sign);
                    self.add_fact(facts, Number { is: &side + -1, need });
                }
            }
            _ => facts.are_complete = false,
        }
    }

    /// `0 <= x && x < n` is often one unsigned comparison, which a negative `x` fails by being huge.
    /// If so, this adds the first half to the `facts`, and returns `x`.
    fn in_one_test(
        &mut self,
        x: Value,
        n: &Number,
        signed: bool,
        facts: &mut Facts,
    ) -> Option<Number> {
        let (number, bits) = (self.number(x), bits(x)?);
        let is_natural =
            self.prove(&number.is, facts).is_some_and(|need| self.guard.is_cheap(need));
        if signed || is_natural || x.is_constant() {
            return None;
        }
        let range @ [_, most] = range_of(bits, true);
        let needs = [self.within(&number, range, facts)?, self.at_most(n, &most.into(), facts)?];
        let number = Number { need: self.guard.all(needs), ..number };
        self.add_fact(facts, number.clone());
        Some(number)
    }

    fn add_fact(&mut self, facts: &mut Facts, margin: Number) {
        facts.are_complete &= !self.has_data(&margin.is);
        // A limit on `i % width` is also one on `i`, by way of the division's equation.
        let mut stack: Vec<_> =
            margin.is.atoms().filter(|&it| self.guard.atoms.varies(it)).collect();
        while let Some(atom) = stack.pop() {
            let variable = self.variable(atom);
            let is_new = |fact: &Rc<Fact>| !facts.all.iter().any(|it| Rc::ptr_eq(it, fact));
            if matches!(variable.source, Source::Division(..)) && is_new(&variable.facts[0]) {
                facts.all.extend(variable.facts[..2].iter().cloned());
                stack.extend(
                    variable.facts[0].margin.is.atoms().filter(|&it| self.guard.atoms.varies(it)),
                );
            }
        }
        // A huge constant only keeps a counter from wrapping.
        let trust = if margin.is.constant() < 1 << 30 { Trust::Tight } else { Trust::Loose };
        // `4 * i < n` is `i <= (n - 1) / 4`, which says more of `4 * i + 3`.
        let (varying, fixed) = margin.is.partition(|atom| self.guard.atoms.varies(atom));
        let units = varying.reduced();
        let is = match varying.over(&units) {
            Some(size) if size.as_constant() > Some(1) => {
                &units + &self.guard.atoms.computed(Op::Div, &fixed, &size)
            }
            _ => margin.is,
        };
        facts.all.push(Fact::new(Number { is, ..margin }, trust));
    }

    /// Whether the `facts` say all that the conditions do, and only of counters and the thread's place. The
    /// worst case of a proof is then one that occurs.
    pub(in super::super) fn are_plain(&self, facts: &Facts) -> bool {
        let atoms = facts
            .all
            .iter()
            .filter(|it| it.trust == Trust::Tight)
            .flat_map(|it| it.margin.is.atoms());
        let mut variables = atoms.filter_map(|atom| self.known.variables.get(&atom));
        facts.are_complete
            && variables.all(|it| match &it.source {
                // Such as a warp's number, or a lane's.
                Source::Division(dividend, divisor) => {
                    self.guard.atoms.range(dividend)[1] < 1024 && divisor.as_constant().is_some()
                }
                source => matches!(source, Source::Position | Source::Loop),
            })
    }

    /// Whether one of these integers is a choice, such as a minimum. A proof may then miss the limit that
    /// keeps it in bounds, and take a worse case than any that occurs.
    pub(in super::super) fn has_choices(
        &mut self,
        values: impl IntoIterator<Item = Value>,
    ) -> bool {
        values.into_iter().filter(|it| bits(*it) > Some(1)).any(|value| {
            let number = self.number(value);
            let mut variables = number.is.atoms().filter_map(|it| self.known.variables.get(&it));
            variables.any(|it| matches!(it.source, Source::Choice { .. }))
        })
    }

    fn has_data(&self, polynomial: &Polynomial) -> bool {
        let mut variables = polynomial.atoms().filter_map(|atom| self.known.variables.get(&atom));
        variables.any(|variable| matches!(variable.source, Source::Data | Source::Wrapped(..)))
    }
}
