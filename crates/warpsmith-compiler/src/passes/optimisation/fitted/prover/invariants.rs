//! What holds at the start of every trip of a loop.
//!
//! A counter is its start plus its step times the number of trips so far, so all counters of a loop
//! share one atom. Limits on them, and on the loop's other variables, are guessed, and then proved by
//! induction: each holds on entry, and holds after a trip if all of them held before it. A guess that
//! cannot be proved is dropped, and the others are proved again without it.

use std::collections::HashSet;

use super::super::guard::{Atom, Need, Polynomial, range_of};
use super::facts::{Fact, Trust};
use super::values::looks_signed;
use super::{Facts, Key, Number, Prover, Source, bits};
use crate::analysis::checks::passing_outcome;
use crate::analysis::loops::Loop;
use crate::llvm::{Block, Opcode, Value};

/// A limit on a counter that leaves room to add a little to it in 32 bits.
const SMALL: i128 = (1 << 31) - (1 << 12);

/// That `phi` is at most, or at least, `limit + offset`.
#[derive(Clone, Copy)]
pub(super) struct Guess {
    phi: Value,
    is_upper: bool,
    /// It is defined before the loop.
    limit: Option<Value>,
    offset: i128,
    /// Stands for what its proof needs.
    need: Need,
}

/// A phi's value on entry, and after a trip.
fn ends(each: &Loop, phi: Value) -> Option<[(Value, Block); 2]> {
    let (&[entry], &[latch], incoming) = (&each.entries[..], &each.latches[..], phi.incoming())
    else {
        return None;
    };
    let from = |block| incoming.iter().copied().find(|it| it.1 == block);
    Some([from(entry)?, from(latch)?])
}

impl<'a> Prover<'a> {
    fn loop_at(&self, header: Block) -> Option<&'a Loop> {
        self.loops.innermost(header).filter(|each| each.header == header)
    }

    pub(super) fn loop_phi(&mut self, phi: Value) -> Option<Number> {
        let each = self.loop_at(phi.block())?;
        let [(start, _), (next, _)] = ends(each, phi)?;
        let Some(step) = self.step(each, phi, next) else {
            return Some(self.reading(phi, looks_signed(phi), Source::Loop));
        };
        let trips = self.trips(each.header).into();
        let (start, travelled) = (self.number(start), self.combine(Opcode::Mul, &step, &trips)?);
        self.combine(Opcode::Add, &start, &travelled)
    }

    fn trips(&mut self, header: Block) -> Atom {
        if !self.known.atoms.contains_key(&Key::Trips(header)) {
            let rank = self.ranks[&header.instructions()[0]];
            let atom = self.add_variable(rank, [0, i128::MAX], Source::Loop, |_| Vec::new());
            self.known.atoms.insert(Key::Trips(header), atom);
        }
        self.known.atoms[&Key::Trips(header)]
    }

    /// How much more than `phi` a `value` is, if that is the same in every trip.
    fn step(&mut self, each: &Loop, phi: Value, value: Value) -> Option<Number> {
        if value == phi {
            return Some(0.into());
        }
        let (inner, amount, factor) =
            match (value.opcode().filter(|_| each.defines(value))?, &value.operands()[..]) {
                (Opcode::Add, &[amount, inner]) if !each.defines(amount) => (inner, amount, 1),
                (Opcode::Add, &[inner, amount]) => (inner, amount, 1),
                (Opcode::Or, &[inner, amount]) if value.is_disjoint() => (inner, amount, 1),
                (Opcode::Sub, &[inner, amount]) => (inner, amount, -1),
                (Opcode::GetElementPtr, &[inner, amount]) if amount.ty().int_bits() == Some(64) => {
                    (inner, amount, i128::from(self.context.single_index(value)?.1))
                }
                _ => return None,
            };
        let so_far = self.step(each, phi, inner).filter(|_| !each.defines(amount))?;
        let amount = self.number(amount);
        let amount = self.combine(Opcode::Mul, &amount, &Number::from(factor))?;
        self.combine(Opcode::Add, &so_far, &amount)
    }

    /// Finds the invariants of the `wanted` phis.
    pub(in super::super) fn find_invariants(&mut self, wanted: &HashSet<Value>) {
        let mut all = Vec::new();
        for each in &self.loops.all {
            let phis = each.header.phis().into_iter().filter(|it| wanted.contains(it));
            let guesses: Vec<_> =
                phis.flat_map(|phi| self.guess(each, phi).unwrap_or_default()).collect();
            all.extend(guesses.iter().copied());
            self.guesses.insert(each.header, guesses);
        }
        // Each round starts afresh, so the last proves the very polynomials that later proofs use.
        let mut count = usize::MAX;
        while all.len() < count {
            (count, self.known) = (all.len(), Default::default());
            let needs: Vec<_> = all.iter().map(|&guess| self.induction(guess)).collect();
            let mut needs = needs.into_iter();
            all.retain(|guess| {
                needs.next().flatten().map(|it| self.guard.settle(guess.need, it)).is_some()
            });
            let proved: HashSet<_> = all.iter().map(|guess| guess.need).collect();
            self.guesses.values_mut().for_each(|each| each.retain(|it| proved.contains(&it.need)));
        }
    }

    fn guess(&mut self, each: &Loop, phi: Value) -> Option<Vec<Guess>> {
        let ([(start, _), (next, latch)], bits) =
            (ends(each, phi)?, bits(phi).filter(|&bits| bits > 1)?);
        let step = self.step(each, phi, next);
        let mut limits = Vec::new();
        if !phi.ty().is_pointer() {
            let ranges = [
                range_of(bits, false),
                range_of(bits, true),
                range_of(bits.min(32), false),
                [-SMALL, SMALL],
            ];
            for [low, high] in ranges.into_iter().take(if bits < 32 { 2 } else { 4 }) {
                limits.extend([(false, None, low), (true, None, high)]);
            }
        }
        match step.map(|step| step.is.as_constant()) {
            None if phi.ty().is_pointer() => {}
            None => limits.extend([(false, Some(start), 0), (true, Some(start), 0)]),
            // Any test at the top of a trip says more than these would, unless it is for equality.
            Some(step) => {
                let is_upper = step.is_none_or(|step| step > 0);
                let tests = self.loops.dominators(latch).take_while(|it| each.blocks.contains(it));
                for block in tests.filter(|&block| passing_outcome(block).is_none()) {
                    let Some(test) = block.flag().filter(|it| it.is(Opcode::ICmp)) else {
                        continue;
                    };
                    let [left, right] = [0, 1].map(|index| test.operand(index));
                    let (tested, limit) =
                        if each.defines(left) { (left, right) } else { (right, left) };
                    let is_useful =
                        block == latch || tested == next || test.predicate().is_equality();
                    if is_useful && !each.defines(limit) && self.step(each, phi, tested).is_some() {
                        let gaps = if tested == phi { &[0][..] } else { &[1, 0] };
                        limits.extend(gaps.iter().map(|&gap| {
                            (is_upper, Some(limit), if is_upper { -gap } else { gap })
                        }));
                    }
                }
            }
        }
        let mut guesses = Vec::<Guess>::new();
        for (is_upper, limit, offset) in limits {
            if !guesses
                .iter()
                .any(|it| (it.is_upper, it.limit, it.offset) == (is_upper, limit, offset))
            {
                guesses.push(Guess { phi, is_upper, limit, offset, need: self.guard.invariant() });
            }
        }
        Some(guesses)
    }

    /// What is at least 0 if the `guess` holds and its phi is `value`.
    fn margin(&mut self, guess: Guess, value: &Number) -> Number {
        let limit = guess.limit.map_or(0.into(), |limit| self.number(limit));
        let room = &(&limit.is + guess.offset) - &value.is;
        Number {
            is: if guess.is_upper { room } else { -&room },
            need: self.guard.both(limit.need, value.need),
        }
    }

    pub(super) fn add_invariants(&mut self, header: Block, facts: &mut Facts) {
        for guess in self.guesses.get(&header).cloned().unwrap_or_default() {
            let phi = self.number(guess.phi);
            let margin = self.margin(guess, &phi);
            if self.guard.atoms.range(&margin.is)[0] < 0 {
                let is_tight = guess.limit.is_some() || guess.offset == 0;
                let need = self.guard.both(margin.need, guess.need);
                facts.all.push(Fact::new(
                    Number { need, ..margin },
                    if is_tight { Trust::Tight } else { Trust::Loose },
                ));
            }
        }
    }

    fn induction(&mut self, guess: Guess) -> Option<Need> {
        let (header, phi) = (guess.phi.block(), self.number(guess.phi));
        let margin = self.margin(guess, &phi);
        if self.guard.atoms.range(&margin.is)[0] >= 0 {
            return Some(margin.need);
        }
        let trips = self.trips(header);
        let reading = [false, true].into_iter().find(|&signed| {
            let atom = self.known.atoms.get(&Key::Reading(guess.phi, signed));
            atom.is_some_and(|&atom| phi.is == atom.into())
        });
        let mut all = Need::NOTHING;
        let ends = ends(self.loop_at(header)?, guess.phi)?;
        for ((value, from), trips_then) in
            ends.into_iter().zip([0.into(), &Polynomial::from(trips) + 1])
        {
            let facts = self.edge(from, header);
            let value = match reading {
                Some(signed) => self.read(value, signed, &facts),
                None => Number { is: phi.is.with(trips, &trips_then)?, ..phi },
            };
            let margin = self.margin(guess, &value);
            let need = self.at_most(&0.into(), &margin, &facts)?;
            all = self.guard.both(all, need);
        }
        // A launch that fails any other need would be turned away for the sake of a mere guess.
        let is_loops_own_test = guess.limit.is_some() && reading.is_none();
        (is_loops_own_test || guess.offset != 0 || self.guard.is_cheap(all)).then_some(all)
    }
}
