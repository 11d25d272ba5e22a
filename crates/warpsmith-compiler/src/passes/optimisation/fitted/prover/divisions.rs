//! Atoms for quotients and remainders.

use warpsmith_manifest::Op;

use super::super::guard::{Polynomial, quotients};
use super::facts::{Fact, Trust};
use super::{Facts, Key, Number, Prover, Source};
use crate::llvm::{Opcode, Predicate, Value};

impl Prover<'_> {
    /// A divisor that the host knows is a size, and one that varies may be anything.
    pub(super) fn read_divisor(&mut self, value: Value, signed: bool, facts: &Facts) -> Number {
        let number = self.number(value);
        match self.guard.atoms.is_fixed(&number.is) {
            true => self.read(value, signed, facts),
            false => self.read_cheaply(value, signed, facts),
        }
    }

    /// `value` is the result of dividing as `opcode` does.
    pub(super) fn quotient_or_remainder(
        &mut self,
        value: Value,
        opcode: Opcode,
        [dividend, divisor]: [Number; 2],
        facts: &Facts,
    ) -> Option<Number> {
        use Opcode::{SDiv, SRem, URem};
        let mut need = self.guard.both(dividend.need, divisor.need);
        // These two round toward zero, and an atom rounds down.
        if matches!(opcode, SDiv | SRem) {
            let positive = self.prove(&divisor.is, facts)?;
            let Some(natural) = self
                .prove(&dividend.is, facts)
                .filter(|&it| self.guard.is_cheap(it) || self.guard.atoms.is_fixed(&dividend.is))
            else {
                let need = self.guard.both(divisor.need, positive);
                return (opcode == SRem)
                    .then(|| self.signed_remainder(value, Number { need, ..divisor }));
            };
            need = self.guard.all([need, positive, natural]);
        }
        let [quotient, remainder] = self.divide(&dividend.is, &divisor.is)?;
        Some(Number { is: if matches!(opcode, URem | SRem) { remainder } else { quotient }, need })
    }

    /// 1 if a division leaves a remainder, as the quotient rounded up less that rounded down. Added to the
    /// latter, as in `div_ceil` and `step_by`, it leaves a single atom.
    pub(super) fn leaves_remainder(&mut self, test: Value) -> Option<Number> {
        Some(test).filter(|it| {
            it.is(Opcode::ICmp)
                && it.predicate() == Predicate::Ne
                && super::bits(it.operand(0)).is_some()
        })?;
        let (left, right) = (self.number(test.operand(0)), self.number(test.operand(1)));
        let left_over = self.combine(Opcode::Sub, &left, &right)?;
        let atoms = &mut self.guard.atoms;
        let [low, high] = atoms.range(&left_over.is);
        if atoms.is_fixed(&left_over.is) && low >= 0 && high < 1 << super::bits(test.operand(0))? {
            return Some(Number {
                is: atoms.computed(Op::Min, &left_over.is, &1.into()),
                ..left_over
            });
        }
        let Source::Division(dividend, divisor) = &self.variable(self.top(&left_over.is)?).source
        else {
            return None;
        };
        let [down, remainder] = self.divide(dividend, divisor)?;
        let spelt_out = dividend - &down.times(divisor)?;
        let is_remainder = [remainder, -&spelt_out, spelt_out].contains(&left_over.is);
        // The remainder must also fit the type in which it is tested.
        let fits = self.guard.atoms.range(divisor)[1] <= 1 << super::bits(test.operand(0))?;
        let [up, _] =
            self.divide(&(&(dividend + divisor) + -1), divisor).filter(|_| is_remainder && fits)?;
        Some(Number { is: &up - &down, ..left_over })
    }

    /// A remainder has the sign of its dividend, and is nearer to 0 than its divisor.
    fn signed_remainder(&mut self, value: Value, divisor: Number) -> Number {
        let most = &divisor.is + -1;
        let facts =
            |it: &Polynomial| [&most - it, &most + it].map(|is| Number { is, ..divisor }).into();
        let range = super::range_of(super::bits(value).unwrap_or(64), true);
        self.add_variable(self.ranks[&value], range, Source::Limited, facts).into()
    }

    /// The quotient, rounded down, and the remainder. The divisor is at least 1.
    pub(super) fn divide(
        &mut self,
        dividend: &Polynomial,
        divisor: &Polynomial,
    ) -> Option<[Polynomial; 2]> {
        let atoms = &mut self.guard.atoms;
        if let Some(quotient) = dividend.over(divisor) {
            return Some([quotient, 0.into()]);
        } else if atoms.is_fixed(dividend) && atoms.is_fixed(divisor) {
            return Some([Op::Div, Op::Rem].map(|op| atoms.computed(op, dividend, divisor)));
        }
        let (dividends, divisors) = (atoms.range(dividend), atoms.range(divisor));
        if dividends[0] >= 0 && dividends[1] < divisors[0] {
            return Some([0.into(), dividend.clone()]);
        }
        let keys =
            || [Key::Quotient, Key::Remainder].map(|key| key(dividend.clone(), divisor.clone()));
        if !self.known.atoms.contains_key(&keys()[0]) {
            let most = (divisors[1].max(1) - 1).min(if dividends[0] >= 0 {
                dividends[1]
            } else {
                i128::MAX
            });
            let [quotient, remainder] =
                [quotients(dividends, divisors), [0, most]].map(|it| atoms.varying(it));
            let left_over = dividend - &divisor.times(&quotient.into())?;
            let fact = |margin: Polynomial| Fact::new(margin.into(), Trust::Tight);
            let equation = Fact::equation(&left_over - &remainder.into());
            let below_divisor = |rest: &Polynomial| fact(&(divisor - rest) + -1);
            let facts = [
                vec![below_divisor(&left_over), fact(left_over)],
                vec![below_divisor(&remainder.into())],
            ];
            let rank = self.rank_above(&[dividend, divisor]);
            for ((atom, key), facts) in [quotient, remainder].into_iter().zip(keys()).zip(facts) {
                let facts = equation.iter().cloned().chain(facts).collect();
                let variable = super::Variable {
                    rank,
                    facts,
                    source: Source::Division(dividend.clone(), divisor.clone()),
                };
                self.known.variables.insert(atom, variable.into());
                self.known.atoms.insert(key, atom);
            }
        }
        Some(keys().map(|key| self.known.atoms[&key].into()))
    }
}
