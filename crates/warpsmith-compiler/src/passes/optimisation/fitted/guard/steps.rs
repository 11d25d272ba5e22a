//! Writes polynomials as the steps that the runtime evaluates.

use std::collections::HashMap;

use warpsmith_manifest::{Op, Step};

use super::atoms::{Atoms, Meaning};
use super::polynomial::{Atom, Polynomial};

/// No step is here twice. Each method returns the index of the step that has its result.
#[derive(Clone, Default)]
pub(super) struct Steps {
    pub(super) all: Vec<Step>,
    indices: HashMap<Step, usize>,
    atoms: HashMap<Atom, usize>,
}

impl Steps {
    pub(super) fn add(&mut self, step: Step) -> usize {
        *self.indices.entry(step).or_insert_with(|| {
            self.all.push(step);
            self.all.len() - 1
        })
    }

    pub(super) fn apply(&mut self, op: Op, left: usize, right: usize) -> usize {
        self.add(Step::Op(op, left, right))
    }

    pub(super) fn value(&mut self, atoms: &Atoms, polynomial: &Polynomial) -> usize {
        if polynomial.terms().iter().all(|term| term.1 > 0) {
            return self.side(atoms, polynomial, 1);
        }
        self.subtract(Op::Difference, atoms, polynomial)
    }

    /// Takes the negative terms from the positive ones with `op`.
    pub(super) fn subtract(&mut self, op: Op, atoms: &Atoms, polynomial: &Polynomial) -> usize {
        let [left, right] = [1, -1].map(|sign| self.side(atoms, polynomial, sign));
        self.apply(op, left, right)
    }

    /// The sum of the terms that have this `sign`, without it. A constant comes last, so that
    /// polynomials which differ by one share their other steps.
    fn side(&mut self, atoms: &Atoms, polynomial: &Polynomial, sign: i128) -> usize {
        let mut sum = None;
        for &(product, number) in polynomial.terms().iter().rev() {
            if number.signum() == sign {
                let mut factors: Vec<_> = product.map(|atom| self.atom(atoms, atom)).collect();
                if number != sign || factors.is_empty() {
                    factors.push(self.number(number.unsigned_abs()));
                }
                let term = factors.into_iter().reduce(|a, b| self.apply(Op::Mul, a, b));
                sum = sum.into_iter().chain(term).reduce(|a, b| self.apply(Op::Add, a, b));
            }
        }
        sum.unwrap_or_else(|| self.number(0))
    }

    fn number(&mut self, number: u128) -> usize {
        match u64::try_from(number) {
            Ok(number) => self.add(Step::Number(number)),
            // The guard's arithmetic stops short of this, so the step has no value and refuses the launch.
            Err(_) => {
                let largest = self.add(Step::Number(u64::MAX));
                self.apply(Op::Add, largest, largest)
            }
        }
    }

    fn atom(&mut self, atoms: &Atoms, atom: Atom) -> usize {
        if let Some(&index) = self.atoms.get(&atom) {
            return index;
        }
        let index = match atoms.meaning(atom) {
            &Meaning::Input(step) => self.add(step),
            Meaning::Computed(op, left, right) => {
                let may_divide_by_zero =
                    matches!(op, Op::Div | Op::Rem) && atoms.range(right)[0] < 1;
                let (left, mut right) = (self.value(atoms, left), self.value(atoms, right));
                if may_divide_by_zero {
                    let one = self.number(1);
                    right = self.apply(Op::Max, right, one);
                }
                self.apply(*op, left, right)
            }
            Meaning::Varying => unreachable!("a proof leaves only what the host can compute"),
        };
        self.atoms.insert(atom, index);
        index
    }
}
