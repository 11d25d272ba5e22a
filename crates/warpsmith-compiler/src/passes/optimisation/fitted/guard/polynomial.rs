//! Polynomials with integer coefficients. Their arithmetic is that of mathematics, and never wraps.

use std::collections::BTreeMap;
use std::ops::{Add, Neg, Sub};

/// A polynomial with more terms than this is no index.
const MOST_TERMS: usize = 48;
/// Coefficients stay below this, so that no sum of them overflows.
const LARGEST_COEFFICIENT: u128 = 1 << 96;

/// An unknown integer. Its number is not 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Atom(pub(super) u32);

/// A product of up to six atoms, whose numbers are packed with the least in the lowest bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Product(u128);

impl Product {
    const ONE: Self = Self(0);
    const BITS: u32 = 21;

    fn new(mut atoms: Vec<Atom>) -> Option<Self> {
        atoms.sort_unstable();
        let pack = |packed, atom: &Atom| packed << Self::BITS | u128::from(atom.0);
        (atoms.len() <= 6).then(|| Self(atoms.iter().rev().fold(0, pack)))
    }

    fn times(self, other: Self) -> Option<Self> {
        match (self, other) {
            (Self::ONE, only) | (only, Self::ONE) => Some(only),
            _ => Self::new(self.chain(other).collect()),
        }
    }

    /// `None` unless each atom of `divisor` is one of its own.
    fn over(self, divisor: Self) -> Option<Self> {
        let mut atoms: Vec<_> = self.collect();
        for atom in divisor {
            atoms.remove(atoms.iter().position(|&other| other == atom)?);
        }
        Self::new(atoms)
    }
}

impl Iterator for Product {
    type Item = Atom;

    fn next(&mut self) -> Option<Atom> {
        let number = self.0 as u32 & ((1 << Self::BITS) - 1);
        self.0 >>= Self::BITS;
        if number == 0 { None } else { Some(Atom(number)) }
    }
}

/// A sum of products, each with a coefficient that is not 0. They are sorted, so a constant is first.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Polynomial(Vec<(Product, i128)>);

impl From<i128> for Polynomial {
    fn from(number: i128) -> Self {
        Self(if number == 0 { Vec::new() } else { vec![(Product::ONE, number)] })
    }
}

impl From<Atom> for Polynomial {
    fn from(atom: Atom) -> Self {
        Self(vec![(Product(atom.0.into()), 1)])
    }
}

impl Polynomial {
    fn new(mut terms: Vec<(Product, i128)>) -> Self {
        terms.sort_by_key(|term| term.0);
        terms.dedup_by(|later, first| {
            first.1 += if later.0 == first.0 { later.1 } else { 0 };
            later.0 == first.0
        });
        terms.retain(|term| term.1 != 0);
        Self(terms)
    }

    pub(crate) fn terms(&self) -> &[(Product, i128)] {
        &self.0
    }

    /// Each atom, once for each time that it occurs.
    pub(crate) fn atoms(&self) -> impl Iterator<Item = Atom> {
        self.0.iter().flat_map(|term| term.0)
    }

    pub(crate) fn has(&self, atom: Atom) -> bool {
        self.atoms().any(|other| other == atom)
    }

    /// The term that has no atom.
    pub(crate) fn constant(&self) -> i128 {
        self.0.first().filter(|term| term.0 == Product::ONE).map_or(0, |term| term.1)
    }

    pub(crate) fn as_constant(&self) -> Option<i128> {
        self.0.iter().all(|term| term.0 == Product::ONE).then(|| self.constant())
    }

    /// `None` if it is too large to work with.
    pub(crate) fn if_modest(self) -> Option<Self> {
        let is_small = |term: &(_, i128)| term.1.unsigned_abs() < LARGEST_COEFFICIENT;
        (self.0.len() <= MOST_TERMS && self.0.iter().all(is_small)).then_some(self)
    }

    /// `None` if the result is too large to work with.
    pub(crate) fn times(&self, other: &Self) -> Option<Self> {
        let mut terms = Vec::new();
        for &(left, a) in &self.0 {
            for &(right, b) in &other.0 {
                let factor = a.checked_mul(b).filter(|it| it.unsigned_abs() < LARGEST_COEFFICIENT);
                terms.push((left.times(right)?, factor?));
            }
        }
        Self::new(terms).if_modest()
    }

    /// The exact quotient, if dividing by the last term of `divisor` finds it.
    pub(crate) fn over(&self, divisor: &Self) -> Option<Self> {
        let &(product, factor) = divisor.0.last()?;
        let divide = |&(term, number): &(Product, i128)| {
            Some((term.over(product)?, (number % factor == 0).then_some(number / factor)?))
        };
        let terms = self.0.iter().filter_map(divide).collect();
        Some(Self::new(terms)).filter(|quotient| quotient.times(divisor).as_ref() == Some(self))
    }

    /// Writes this as `factor * atom + rest`. `None` if `atom` is multiplied by itself.
    pub(crate) fn split(&self, atom: Atom) -> Option<(Self, Self)> {
        let (mut factor, mut rest) = (Vec::new(), Vec::new());
        for &(product, number) in &self.0 {
            match product.filter(|&other| other == atom).count() {
                0 => rest.push((product, number)),
                1 => factor.push((product.over(Product(atom.0.into()))?, number)),
                _ => return None,
            }
        }
        Some((Self::new(factor), Self(rest)))
    }

    /// The terms that have such an atom, and the others.
    pub(crate) fn partition(&self, is_wanted: impl Fn(Atom) -> bool) -> (Self, Self) {
        let (with, without) = self.0.iter().partition(|term| term.0.into_iter().any(&is_wanted));
        (Self(with), Self(without))
    }

    /// Seen as a polynomial in only the atoms that are `is_wanted`, its coefficients.
    pub(crate) fn factors(&self, is_wanted: impl Fn(Atom) -> bool) -> Vec<Self> {
        let mut by_product = BTreeMap::<Vec<Atom>, Vec<_>>::new();
        for &(product, number) in &self.0 {
            let (wanted, others) = product.partition(|&atom| is_wanted(atom));
            by_product
                .entry(wanted)
                .or_default()
                .push((Product::new(others).expect("it has fewer atoms"), number));
        }
        by_product.into_values().map(Self::new).collect()
    }

    /// One with smaller coefficients that leaves the same remainder.
    pub(crate) fn modulo(&self, divisor: i128) -> Self {
        Self::new(
            self.0.iter().map(|&(product, number)| (product, number.rem_euclid(divisor))).collect(),
        )
    }

    /// This with `value` in place of `atom`.
    pub(crate) fn with(&self, atom: Atom, value: &Self) -> Option<Self> {
        let (factor, rest) = self.split(atom)?;
        Some(&factor.times(value)? + &rest)
    }

    /// The simplest polynomial that is at least 0 just when this is: `x - 2` for `4 * x - 5`.
    pub(crate) fn reduced(&self) -> Self {
        let varying = self.0.iter().filter(|term| term.0 != Product::ONE);
        let common = varying.fold(0, |mut a, term| {
            let mut b = term.1.abs();
            while b != 0 {
                (a, b) = (b, a % b);
            }
            a
        });
        let divide = |&(product, number): &(_, i128)| (product, number.div_euclid(common.max(1)));
        Self(self.0.iter().map(divide).filter(|term| term.1 != 0).collect())
    }
}

impl Add for &Polynomial {
    type Output = Polynomial;

    fn add(self, other: Self) -> Polynomial {
        Polynomial::new([&self.0[..], &other.0].concat())
    }
}

impl Add<i128> for &Polynomial {
    type Output = Polynomial;

    fn add(self, number: i128) -> Polynomial {
        self + &Polynomial::from(number)
    }
}

impl Neg for &Polynomial {
    type Output = Polynomial;

    fn neg(self) -> Polynomial {
        Polynomial(self.0.iter().map(|&(product, number)| (product, -number)).collect())
    }
}

impl Sub for &Polynomial {
    type Output = Polynomial;

    fn sub(self, other: Self) -> Polynomial {
        self + &-other
    }
}

#[test]
fn arithmetic_agrees_with_that_of_integers() {
    let value = |polynomial: &Polynomial| -> i128 {
        let factor = |atom: Atom| [0, 7, -3, 11][atom.0 as usize];
        polynomial.0.iter().map(|&(product, it)| it * product.map(factor).product::<i128>()).sum()
    };
    let [x, y, z] = [1, 2, 3].map(|number| Polynomial::from(Atom(number)));
    let (sum, difference) = (&(&x + &y) + 5, &z - &x);
    let product = sum.times(&difference).unwrap();
    assert_eq!([&sum, &difference, &product].map(value), [9, 4, 36]);
    assert_eq!(product.split(Atom(3)).unwrap().0, sum);
    assert_eq!(product.split(Atom(1)), None);
    assert_eq!(value(&product.with(Atom(3), &y).unwrap()), -90);
    assert_eq!(sum.times(&z).unwrap().over(&z), Some(sum.clone()));
    assert_eq!(sum.over(&x), None);
    assert_eq!((&x.times(&4.into()).unwrap() + -5).reduced(), &x + -2);
    assert_eq!((&sum - &sum).as_constant(), Some(0));
}
