//! The unknowns of a proof, and the range that each has in every launch.

use std::collections::HashMap;

use warpsmith_manifest::{Fitted, Op, Step};

use super::polynomial::{Atom, Polynomial};

/// The least and greatest value. An end that is too far away to say is that of `i128`.
pub(crate) type Range = [i128; 2];

/// The values of an integer of this many bits, which are at most 64.
pub(crate) fn range_of(bits: u32, signed: bool) -> Range {
    if signed { [-1 << (bits - 1), (1 << (bits - 1)) - 1] } else { [0, (1 << bits) - 1] }
}

/// What an atom stands for.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Meaning {
    /// A number that the host reads from the launch.
    Input(Step),
    /// One that it computes from those. A divisor that is less than 1 counts as 1.
    Computed(Op, Polynomial, Polynomial),
    /// One that may differ between threads, or between trips of a loop.
    Varying,
}

#[derive(Clone, Default)]
pub(crate) struct Atoms {
    all: Vec<(Meaning, Range)>,
    by_meaning: HashMap<Meaning, Atom>,
}

impl Atoms {
    pub(crate) fn varying(&mut self, range: Range) -> Atom {
        self.all.push((Meaning::Varying, range));
        Atom(self.all.len() as u32)
    }

    /// `bits` is the width of the parameter, for a step that does not say it.
    pub(crate) fn input(&mut self, step: Step, bits: u32) -> Polynomial {
        let range = match step {
            Step::Size(_) => [0, Fitted::LARGEST_SIZE.into()],
            Step::Grid(axis) => [1, if axis == 0 { i32::MAX.into() } else { 65_535 }],
            Step::Block(_) => [1, 1024],
            Step::Field { signed, .. } => range_of(bits, signed),
            _ => range_of(bits, false),
        };
        self.shared(Meaning::Input(step), range)
    }

    /// An operation that is not one of a polynomial's, on numbers that the host knows.
    pub(crate) fn computed(&mut self, op: Op, left: &Polynomial, right: &Polynomial) -> Polynomial {
        let ([a, b], [c, d]) = (self.range(left), self.range(right));
        let range = match op {
            Op::Min | Op::Max => {
                let [low, high] = self.range(&(left - right));
                if low >= 0 || high <= 0 {
                    return if (low >= 0) == (op == Op::Max) { left } else { right }.clone();
                }
                if op == Op::Min { [a.min(c), b.min(d)] } else { [a.max(c), b.max(d)] }
            }
            Op::Div | Op::Rem if (c >= 1 && left.over(right).is_some()) || (a >= 0 && b < c) => {
                let quotient = left.over(right).unwrap_or_default();
                let is_less = op == Op::Rem && quotient == 0.into();
                return if op == Op::Div {
                    quotient
                } else if is_less {
                    left.clone()
                } else {
                    0.into()
                };
            }
            Op::Div => quotients([a, b], [c, d]),
            Op::Rem if a == b && c == d => [a.rem_euclid(c.max(1)); 2],
            Op::Rem => [0, (d.max(1) - 1).min(if a >= 0 { b } else { i128::MAX })],
            Op::Bits => [a, b].map(|end| (128 - end.max(0).leading_zeros()).into()),
            Op::Shl if a >= 0 && b <= 1 && c >= 0 && d <= 64 => [a << c, b << d],
            _ => [i128::MIN, i128::MAX],
        };
        self.shared(Meaning::Computed(op, left.clone(), right.clone()), range)
    }

    fn shared(&mut self, meaning: Meaning, range: Range) -> Polynomial {
        if range[0] == range[1] && range[0].unsigned_abs() <= u64::MAX.into() {
            return range[0].into();
        }
        let atom = self.by_meaning.entry(meaning).or_insert_with_key(|meaning| {
            self.all.push((meaning.clone(), range));
            Atom(self.all.len() as u32)
        });
        (*atom).into()
    }

    pub(super) fn meaning(&self, atom: Atom) -> &Meaning {
        &self.all[atom.0 as usize - 1].0
    }

    pub(crate) fn varies(&self, atom: Atom) -> bool {
        matches!(self.meaning(atom), Meaning::Varying)
    }

    /// Whether the host can compute it.
    pub(crate) fn is_fixed(&self, polynomial: &Polynomial) -> bool {
        !polynomial.atoms().any(|atom| self.varies(atom))
    }

    /// A polynomial with the same sign, without the atoms that are at least 1 and divide it.
    pub(crate) fn without_positive_factors(&self, polynomial: &Polynomial) -> Polynomial {
        let positive = polynomial.atoms().map(Polynomial::from).filter(|it| self.range(it)[0] >= 1);
        positive.fold(polynomial.clone(), |rest, atom| rest.over(&atom).unwrap_or(rest))
    }

    /// Narrows an atom's range, if a `margin` that every launch will meet is about that atom alone.
    pub(super) fn learn(&mut self, margin: &Polynomial) {
        let (Some(atom), constant) = (margin.atoms().next(), margin.constant()) else { return };
        let (rest, [low, high]) = (margin + -constant, &mut self.all[atom.0 as usize - 1].1);
        if rest == atom.into() {
            *low = (-constant).clamp(*low, *high);
        } else if -&rest == atom.into() {
            *high = constant.clamp(*low, *high);
        }
    }

    /// Whether a fixed `margin` is at least 0 in every launch.
    pub(super) fn is_natural(&self, margin: &Polynomial) -> bool {
        // `4 * (x / 4)` is at most `x`.
        let relax = |atom| {
            let Meaning::Computed(Op::Div, dividend, divisor) = self.meaning(atom) else {
                return None;
            };
            let (factor, rest) = margin.split(atom)?;
            let times = factor
                .over(divisor)
                .filter(|it| self.range(it)[1] <= 0 && self.range(divisor)[0] > 0)?;
            Some(&times.times(dividend)? + &rest)
        };
        self.range(margin)[0] >= 0
            || margin.atoms().find_map(relax).is_some_and(|it| self.is_natural(&it))
    }

    /// A range that holds in every thread of every launch.
    pub(crate) fn range(&self, polynomial: &Polynomial) -> Range {
        let mut sum = [0_i128; 2];
        for &(product, number) in polynomial.terms() {
            let mut term = [number; 2];
            for atom in product {
                let ([a, b], [c, d]) = (term, self.all[atom.0 as usize - 1].1);
                let [p, q] = [a.saturating_mul(c), a.saturating_mul(d)];
                let [r, s] = [b.saturating_mul(c), b.saturating_mul(d)];
                term = [p.min(q).min(r.min(s)), p.max(q).max(r.max(s))];
            }
            sum = [add_end(sum[0], term[0], -1), add_end(sum[1], term[1], 1)];
        }
        sum
    }
}

/// Adds two ends of ranges, on the `side` of that sign. An end that is far away is only known to be
/// far away, so it counts as infinite on its own side, and as nearer than it is on the other.
fn add_end(left: i128, right: i128, side: i128) -> i128 {
    const FAR: i128 = 1 << 110;
    if left.saturating_mul(side) >= FAR || right.saturating_mul(side) >= FAR {
        return if side < 0 { i128::MIN } else { i128::MAX };
    }
    left.clamp(-FAR, FAR) + right.clamp(-FAR, FAR)
}

/// The range of a quotient that is rounded down.
pub(crate) fn quotients([low, high]: Range, divisors: Range) -> Range {
    let [least, most] = divisors.map(|end| end.max(1));
    [
        if low == i128::MIN { low } else { low.div_euclid(if low < 0 { least } else { most }) },
        if high == i128::MAX { high } else { high.div_euclid(if high < 0 { most } else { least }) },
    ]
}
