//! Sets of evenly spaced unsigned numbers.

use crate::llvm::{Opcode, Predicate};

/// `least`, `least + step`, and so on to `most`. The step of a single number is 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Interval {
    pub(super) least: u64,
    pub(super) most: u64,
    step: u64,
}

impl Interval {
    pub(super) fn exactly(number: u64) -> Self {
        Self { least: number, most: number, step: 0 }
    }

    pub(super) fn up_to(most: u64) -> Self {
        Self { least: 0, most, step: most.min(1) }
    }

    pub(super) fn only(self) -> Option<u64> {
        (self.least == self.most).then_some(self.least)
    }

    /// The smallest interval that has both.
    pub(super) fn join(self, other: Self) -> Self {
        let step = gcd(gcd(self.step, other.step), self.least.abs_diff(other.least));
        Self { least: self.least.min(other.least), most: self.most.max(other.most), step }
    }

    /// The results of an operation on numbers up to `limit`, unless it may wrap or is not known.
    pub(super) fn apply(self, opcode: Opcode, other: Self, limit: u64) -> Option<Self> {
        let spaced =
            |least, most, step| Self { least, most, step: if least == most { 0 } else { step } };
        let power = || Some(Self::exactly(1_u64.checked_shl(other.only()?.try_into().ok()?)?));
        let both = gcd(self.step, other.step);
        let result = match opcode {
            Opcode::Add => spaced(
                self.least.checked_add(other.least)?,
                self.most.checked_add(other.most)?,
                both,
            ),
            Opcode::Sub => {
                spaced(self.least.checked_sub(other.most)?, self.most - other.least, both)
            }
            Opcode::Mul => {
                let most = self.most.checked_mul(other.most)?;
                let step = other.only().map_or(1, |factor| self.step * factor);
                spaced(self.least * other.least, most, step)
            }
            Opcode::Shl => return self.apply(Opcode::Mul, power()?, limit),
            Opcode::LShr => return self.apply(Opcode::UDiv, power()?, limit),
            Opcode::UDiv => {
                spaced(self.least / other.most.max(1), self.most / other.least.max(1), 1)
            }
            Opcode::URem => Self::up_to(self.most.min(other.most.saturating_sub(1))),
            Opcode::And => Self::up_to(self.most.min(other.most)),
            _ => return None,
        };
        (result.most <= limit).then_some(result)
    }

    /// Those of its numbers that can compare in this way with one of the `other`, if any can. A signed
    /// comparison tells something only if neither has a number above `positive`.
    pub(super) fn filter(self, how: Predicate, other: Self, positive: u64) -> Option<Self> {
        let most = match how {
            _ if how.is_signed() && self.most.max(other.most) > positive => self.most,
            Predicate::Ult | Predicate::Slt => other.most.checked_sub(1)?,
            Predicate::Ule | Predicate::Sle | Predicate::Eq => other.most,
            Predicate::Ne if other.only() == Some(self.most) => self.most.checked_sub(1)?,
            _ => self.most,
        };
        let span = most.min(self.most).checked_sub(self.least)?;
        let most = self.least + span - span.checked_rem(self.step).unwrap_or(0);
        Some(Self { most, step: if most == self.least { 0 } else { self.step }, ..self })
    }
}

fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}

#[test]
fn every_result_is_in_the_interval() {
    use Opcode::*;
    let numbers = |it: Interval| (it.least..=it.most).step_by(it.step.max(1) as usize);
    let pairs = (0..7).flat_map(|a| (a..14).step_by(3).map(move |b| (a, b)));
    let mut all =
        Vec::from_iter(pairs.map(|(a, b)| Interval::exactly(a).join(Interval::exactly(b))));
    all.extend([
        Interval::up_to(5),
        Interval::exactly(2).join(Interval::exactly(6)).join(Interval::exactly(10)),
    ]);
    for (&a, &b) in all.iter().flat_map(|a| all.iter().map(move |b| (a, b))) {
        for (x, y) in numbers(a).flat_map(|x| numbers(b).map(move |y| (x, y))) {
            let has = |it: Interval, number| numbers(it).any(|it| it == number);
            assert!(has(a.join(b), x) && has(a.join(b), y));
            let results = [
                (Add, Some(x + y)),
                (Sub, Some(x.wrapping_sub(y))),
                (Mul, Some(x * y)),
                (Shl, Some(x << y)),
                (LShr, Some(x >> y)),
                (UDiv, x.checked_div(y)),
                (URem, x.checked_rem(y)),
                (And, Some(x & y)),
            ];
            for (opcode, result) in results {
                let pair = a.apply(opcode, b, 63).zip(result);
                assert!(pair.is_none_or(|(it, result)| has(it, result)), "{a:?} {opcode:?} {b:?}");
            }
            for (how, holds) in
                [(Predicate::Ult, x < y), (Predicate::Sle, x <= y), (Predicate::Ne, x != y)]
            {
                assert!(
                    !holds || a.filter(how, b, 31).is_some_and(|it| has(it, x)),
                    "{a:?} {how:?} {b:?}"
                );
            }
        }
    }
}
