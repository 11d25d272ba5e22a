//! Atoms for the operations that are not a polynomial's: extremes, and those on bits. A shift or a mask
//! becomes one of the [divisions](super::divisions).

use warpsmith_manifest::Op;

use super::super::guard::Polynomial;
use super::facts::{Fact, Trust};
use super::{Facts, Key, Number, Prover, Source};
use crate::llvm::{Intrinsic, Opcode, Value};

impl Prover<'_> {
    pub(super) fn division_or_bits(
        &mut self,
        value: Value,
        opcode: Opcode,
        bits: u32,
    ) -> Option<Number> {
        use Opcode::{AShr, And, LShr, Or, SDiv, SRem, Shl, UDiv, URem, Xor};
        if !matches!(opcode, UDiv | URem | SDiv | SRem | LShr | AShr | Shl | And | Or | Xor) {
            return None;
        }
        let (left, right, facts) = (value.operand(0), value.operand(1), self.facts(value.block()));
        let signed = matches!(opcode, SDiv | SRem | AShr);
        let (dividend, divisor) = match opcode {
            And => return self.and(value, bits, &facts),
            Or | Xor => return self.or(value, &facts),
            LShr | AShr | Shl => {
                let by = self.read_cheaply(right, false, &facts);
                let need = self.within(&by, [0, i128::from(bits) - 1], &facts)?;
                if !self.guard.atoms.is_fixed(&by.is) {
                    return self.shifted_by_a_variable(value, &by, &facts);
                }
                let by = self.guard.atoms.computed(Op::Min, &by.is, &63.into());
                let power = Number { is: self.guard.atoms.computed(Op::Shl, &1.into(), &by), need };
                if opcode == Shl {
                    let number = self.number(left);
                    return self.combine(Opcode::Mul, &number, &power);
                }
                (self.read_cheaply(left, signed, &facts), power)
            }
            _ => {
                (self.read_cheaply(left, signed, &facts), self.read_divisor(right, signed, &facts))
            }
        };
        self.quotient_or_remainder(value, opcode, [dividend, divisor], &facts)
    }

    fn and(&mut self, value: Value, bits: u32, facts: &Facts) -> Option<Number> {
        let [left, right] = [0, 1].map(|index| value.operand(index));
        // A run of ones from bit `low` up to bit `high` keeps `x % 2^high - x % 2^low`.
        let run =
            right.as_int().map(|mask| (mask.trailing_zeros(), 64 - mask.leading_zeros(), mask));
        if let Some((low, high, _)) =
            run.filter(|&(low, high, mask)| low + mask.count_ones() == high)
        {
            let mut kept = self.read_cheaply(left, false, facts);
            let fits = self.within(&kept, [0, (1 << high) - 1], facts);
            match fits.filter(|&need| self.guard.is_cheap(need)) {
                Some(need) => kept.need = need,
                None if high < bits => {
                    [_, kept.is] = self.divide(&kept.is, &(1_i128 << high).into())?
                }
                None => {}
            }
            let unit = Polynomial::from(1_i128 << low);
            let [units, _] = self.divide(&kept.is, &unit)?;
            return Some(Number { is: units.times(&unit)?, ..kept });
        }
        let limits = [right, left].map(|side| self.read_cheaply(side, false, facts));
        // A mask is commonly the last index, and the other operand may be anything.
        let is_mask = limits.each_ref().map(|it| self.guard.atoms.is_fixed(&it.is));
        let limits = limits
            .into_iter()
            .zip(is_mask)
            .map(|(it, is_mask)| (it, if is_mask { Trust::Tight } else { Trust::Loose }));
        Some(self.limited(value, limits.collect()))
    }

    /// An `or` or an `xor` changes only the bits below the top one of its smaller operand.
    fn or(&mut self, value: Value, facts: &Facts) -> Option<Number> {
        let mut sides = [0, 1].map(|index| self.read_cheaply(value.operand(index), false, facts));
        sides.sort_by_key(|side| {
            self.top(&side.is).is_none_or(|atom| matches!(self.variable(atom).source, Source::Loop))
        });
        let [large, small] = sides.map(|side| self.greatest(&side, facts));
        let (large, small) = (large?, small?);
        let atoms = &mut self.guard.atoms;
        let bits = atoms.computed(Op::Bits, &small.is, &0.into());
        let unit = atoms.computed(Op::Shl, &1.into(), &bits);
        let most = &(&atoms.computed(Op::Div, &large.is, &unit) + 1).times(&unit)? + -1;
        let need = self.guard.both(large.need, small.need);
        Some(self.limited(value, vec![(Number { is: most, need }, Trust::Tight)]))
    }

    fn shifted_by_a_variable(
        &mut self,
        value: Value,
        by: &Number,
        facts: &Facts,
    ) -> Option<Number> {
        let shifted = self.read_cheaply(value.operand(0), false, facts);
        let most = match value.opcode()? {
            Opcode::LShr => shifted,
            Opcode::Shl => {
                let by = self.greatest(by, facts)?;
                let power = Polynomial::from(
                    1_i128 << by.is.as_constant().filter(|it| (0..31).contains(it))?,
                );
                // Wrapping only makes the result smaller.
                self.combine(Opcode::Mul, &shifted, &Number { is: power, ..by })?
            }
            _ => return None,
        };
        Some(self.limited(value, vec![(most, Trust::Loose)]))
    }

    /// An atom for the unsigned `value`, which is at most each of the `limits`.
    fn limited(&mut self, value: Value, limits: Vec<(Number, Trust)>) -> Number {
        let mut range = super::range_of(super::bits(value).unwrap_or(64), false);
        for (limit, _) in limits.iter().filter(|it| it.0.need == super::Need::NOTHING) {
            range[1] = range[1].min(self.guard.atoms.range(&limit.is)[1].max(0));
        }
        let atom = self.guard.atoms.varying(range);
        let fact = |(limit, trust): (Number, _)| {
            Fact::new(Number { is: &limit.is - &atom.into(), ..limit }, trust)
        };
        let facts = limits.into_iter().map(fact).collect();
        let variable = super::Variable { rank: self.ranks[&value], facts, source: Source::Data };
        self.known.variables.insert(atom, variable.into());
        atom.into()
    }

    /// A call that gives the lesser or the greater of two numbers.
    pub(super) fn extreme(&mut self, call: Value) -> Option<Number> {
        let (intrinsic, facts) = (call.intrinsic()?, self.facts(call.block()));
        let mut operand = |index, signed| self.read_cheaply(call.operand(index), signed, &facts);
        let (is_least, left, right) = match intrinsic {
            Intrinsic::Extreme { signed, is_least } => {
                (is_least, operand(0, signed), operand(1, signed))
            }
            Intrinsic::SaturatingUnsignedSub => {
                let (left, right) = (operand(0, false), operand(1, false));
                (false, self.combine(Opcode::Sub, &left, &right)?, 0.into())
            }
            Intrinsic::IntegerAbs => {
                let number = operand(0, true);
                (false, (-&number.is).into(), number)
            }
            _ => return None,
        };
        let need = self.guard.both(left.need, right.need);
        let (left, right, atoms) = (left.is, right.is, &mut self.guard.atoms);
        let [low, high] = atoms.range(&(&left - &right));
        if low >= 0 || high <= 0 || (atoms.is_fixed(&left) && atoms.is_fixed(&right)) {
            return Some(Number {
                is: atoms.computed(if is_least { Op::Min } else { Op::Max }, &left, &right),
                need,
            });
        }
        let key = || Key::Extreme(is_least, left.clone(), right.clone());
        if !self.known.atoms.contains_key(&key()) {
            let ([a, b], [c, d]) = (atoms.range(&left), atoms.range(&right));
            let range = if is_least { [a.min(c), b.min(d)] } else { [a.max(c), b.max(d)] };
            // How far `other` is from being chosen over `chosen`.
            let lead = |chosen: &Polynomial, other: &Polynomial| {
                if is_least { other - chosen } else { chosen - other }
            };
            let case = |chosen: &Polynomial, other| {
                (chosen.clone().into(), Facts::only(lead(chosen, other)))
            };
            let cases = vec![case(&left, &right), case(&right, &left)];
            let source = Source::Choice { cases, is_least: Some(is_least) };
            let facts = |it: &Polynomial| vec![lead(it, &right).into(), lead(it, &left).into()];
            let atom = self.add_variable(self.rank_above(&[&left, &right]), range, source, facts);
            self.known.atoms.insert(key(), atom);
        }
        Some(Number { is: self.known.atoms[&key()].into(), need })
    }
}
