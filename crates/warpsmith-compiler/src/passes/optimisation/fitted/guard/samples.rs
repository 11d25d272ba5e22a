//! Made-up launches, by which to judge whether real ones would pass a test.
//!
//! Soundness never rests on these. They keep the guard from demanding what ordinary launches lack.

use warpsmith_manifest::{Op, Step};

use super::atoms::{Atoms, Meaning};
use super::polynomial::{Atom, Polynomial};

/// How many launches meet a condition.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Odds {
    Remote,
    Fair,
    NearlyCertain,
}

/// How far a condition is from failing, in each of some launches of middling size.
pub(super) type Margins = [i128; LAUNCHES];
pub(super) const LAUNCHES: usize = 16;

impl Atoms {
    pub(super) fn margins(&self, margin: &Polynomial) -> Margins {
        std::array::from_fn(|launch| {
            let input = |atom: Atom, step| {
                // Many launches have only one dimension.
                if launch % 4 >= 2 && matches!(step, Step::Grid(1..) | Step::Block(1..)) {
                    return 1;
                }
                let mixed =
                    (u64::from(atom.0) << 8 | launch as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
                let mixed = (mixed ^ mixed >> 32).wrapping_mul(0xbf58_476d_1ce4_e5b9);
                // Small and large ones are equally common. In real launches one size often divides another.
                let size = 2 + (mixed >> 54 >> (mixed >> 32 & 7));
                i128::from(if launch % 2 == 0 { size } else { size.next_power_of_two() })
            };
            self.evaluate(margin, &input, &mut Vec::new()).unwrap_or(i128::MIN)
        })
    }

    /// The odds that `margin` is at least 0.
    pub(super) fn odds(&self, margin: &Polynomial) -> Odds {
        match self.may_hold(margin) {
            false => Odds::Remote,
            true if self.nearly_always_holds(margin) => Odds::NearlyCertain,
            true => Odds::Fair,
        }
    }

    /// Whether `margin` is at least 0 in some launch, as `len - rows * columns` is and `1 - rows` is not.
    /// It is enough to try the launches in which at most one input is large.
    fn may_hold(&self, margin: &Polynomial) -> bool {
        let inputs = self.inputs(margin);
        inputs.iter().map(Some).chain([None]).any(|large| {
            self.holds(margin, &|atom, step| match step {
                // This is an address.
                Step::Param(_) => 1 << 40,
                Step::Block(_) if large == Some(&atom) => 1024,
                _ if large == Some(&atom) => 3 << 28,
                Step::Grid(2) | Step::Block(2) => 1,
                _ => 3,
            })
        })
    }

    /// Whether it is at least 0 in nearly all launches, as `2^31 - rows - columns` is.
    fn nearly_always_holds(&self, margin: &Polynomial) -> bool {
        let inputs = self.inputs(margin);
        let large = |atom: Atom, step| match step {
            Step::Grid(0) => 1 << 18,
            Step::Block(0) | Step::Grid(_) => 1 << 10,
            Step::Block(_) => 4,
            // A `u64` may be a seed, an address, or two fields of a struct.
            _ if self.range(&atom.into())[1] >= i64::MAX.into() => (1 << 40) + 1,
            _ => (1 << 26) + 1,
        };
        let small = |atom: Atom, step| match step {
            Step::Field { signed: true, .. } if self.range(&atom.into())[0] < 0 => {
                -large(atom, step)
            }
            _ => 1,
        };
        inputs.iter().map(Some).chain([None]).all(|odd| {
            [false, true].into_iter().all(|is_large| {
                self.holds(margin, &|atom, step| match is_large == (odd == Some(&atom)) {
                    true => small(atom, step),
                    false => large(atom, step),
                })
            })
        })
    }

    fn inputs(&self, polynomial: &Polynomial) -> Vec<Atom> {
        let (mut seen, mut stack) = (Vec::new(), polynomial.atoms().collect::<Vec<_>>());
        while let Some(atom) = stack.pop() {
            if !seen.contains(&atom) {
                seen.push(atom);
                if let Meaning::Computed(_, left, right) = self.meaning(atom) {
                    stack.extend(left.atoms().chain(right.atoms()));
                }
            }
        }
        seen.retain(|&atom| matches!(self.meaning(atom), Meaning::Input(_)));
        seen
    }

    fn holds(&self, margin: &Polynomial, input: &dyn Fn(Atom, Step) -> i128) -> bool {
        self.evaluate(margin, input, &mut Vec::new()).is_some_and(|value| value >= 0)
    }

    fn evaluate(
        &self,
        polynomial: &Polynomial,
        input: &dyn Fn(Atom, Step) -> i128,
        known: &mut Vec<(Atom, i128)>,
    ) -> Option<i128> {
        let mut sum = 0_i128;
        for &(product, mut term) in polynomial.terms() {
            for atom in product {
                let value = match (self.meaning(atom), known.iter().find(|it| it.0 == atom)) {
                    (_, Some(&(_, value))) => value,
                    (&Meaning::Input(step), _) => {
                        let [low, high] = self.range(&atom.into());
                        input(atom, step).clamp(low, high)
                    }
                    (Meaning::Computed(op, left, right), _) => {
                        let left = self.evaluate(left, input, known)?;
                        let right = self.evaluate(right, input, known)?;
                        let divides = matches!(op, Op::Div | Op::Rem);
                        let value = op.apply(left, if divides { right.max(1) } else { right })?;
                        known.push((atom, value));
                        value
                    }
                    (Meaning::Varying, _) => return None,
                };
                term = term.checked_mul(value)?;
            }
            sum = sum.checked_add(term)?;
        }
        Some(sum)
    }
}
