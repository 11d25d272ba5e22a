//! The ways to replace one varying atom of a polynomial with a limit that can only make it smaller.

use std::rc::Rc;

use warpsmith_manifest::Op;

use super::super::guard::{Atom, Need, Polynomial, Product};
use super::facts::{Fact, Trust};
use super::search::Path;
use super::{Number, Prover, Source};

/// How many times a proof may replace an atom with ones of higher rank, which can lead in circles.
const DETOURS: usize = 2;

/// A polynomial, as `factor * atom + rest`.
pub(super) struct Split {
    pub(super) atom: Atom,
    pub(super) factor: Polynomial,
    rest: Polynomial,
    /// The factor is at most 0, so the atom's upper limit is the worst. Otherwise it is at least 0.
    is_falling: bool,
    /// What makes the factor have that sign.
    pub(super) need: Need,
}

#[derive(Clone)]
pub(super) enum Way {
    /// Subtract a multiple of a fact, so that the atom cancels.
    Subtract(Rc<Fact>),
    /// From `size * atom <= x`, take the greatest `x` over `size`, rounded down.
    Divide(Rc<Fact>),
    /// Take each of the atom's cases in turn.
    Cases,
    /// Take the end of its range.
    End,
}

/// The polynomial, times `scale`, is at least the least of the `cases`.
pub(super) struct Reduction {
    pub(super) cases: Vec<(Polynomial, Path)>,
    pub(super) scale: i128,
    pub(super) need: Need,
    pub(super) trust: Trust,
}

impl Prover<'_> {
    /// Takes the factor to have its likely sign, or with `is_unlikely` the other.
    pub(super) fn split(
        &mut self,
        goal: &Polynomial,
        atom: Atom,
        path: &Path,
        is_unlikely: bool,
    ) -> Option<Split> {
        let (factor, rest) = goal.split(atom)?;
        // An enclosing case of the proof may already have fixed the sign of this factor.
        let core = self.guard.atoms.without_positive_factors(&factor);
        let known = path
            .signs
            .iter()
            .find_map(|it| (*it == core).then_some(false).or((*it == -&core).then_some(true)));
        if let Some(is_falling) = known {
            return Some(Split { atom, factor, rest, is_falling, need: Need::NOTHING });
        }
        let is_falling = self.leans_negative(&factor) != is_unlikely;
        let need =
            self.search(&if is_falling { -&factor } else { factor.clone() }, &path.deeper())?;
        Some(Split { atom, factor, rest, is_falling, need })
    }

    /// The `path`, on which the factor of a `split` has the sign that its need asks for.
    pub(super) fn with_sign(&self, split: &Split, path: &Path) -> Path {
        let (mut path, core) =
            (path.clone(), self.guard.atoms.without_positive_factors(&split.factor));
        path.signs.push(if split.is_falling { -&core } else { core });
        path
    }

    /// The sign that `polynomial` has in ordinary launches, in which sizes outweigh constants.
    fn leans_negative(&self, polynomial: &Polynomial) -> bool {
        match self.guard.atoms.range(polynomial) {
            [(0..), _] => false,
            [_, ..=0] => true,
            _ => {
                let terms = polynomial.terms().iter();
                let weight = |term: &&(Product, i128)| {
                    (term.0.filter(|&atom| !self.guard.atoms.varies(atom)).count(), term.0.count())
                };
                terms.max_by_key(weight).is_some_and(|term| term.1 < 0)
            }
        }
    }

    /// The ways that may work, each with how far it is trusted. The likeliest come first.
    pub(super) fn ways(&mut self, split: &Split, path: &Path) -> Vec<(Way, Trust)> {
        let (variable, mut ways, mut detours) = (self.variable(split.atom), Vec::new(), Vec::new());
        let own = variable
            .facts
            .iter()
            .rev()
            .filter(|own| !path.facts.all.iter().any(|it| Rc::ptr_eq(it, own)));
        for fact in path.facts.all.iter().rev().chain(own) {
            let margin = &fact.margin.is;
            if !margin.has(split.atom) || path.detours.iter().any(|it| Rc::ptr_eq(it, &fact.pair)) {
                continue;
            }
            let Some((size, rest)) = margin.split(split.atom) else { continue };
            let is_own = variable.facts.iter().any(|own| Rc::ptr_eq(own, fact));
            if self.leans_negative(&size) != split.is_falling {
                continue;
            } else if self.top(margin) != Some(split.atom) {
                // A quotient's equation says more than its other facts only if the remainder is limited.
                let is_own = is_own && !path.facts.all.iter().any(|it| Rc::ptr_eq(it, fact));
                let may_detour =
                    path.detours.len() < DETOURS && fact.trust == Trust::Tight && !is_own;
                detours.extend(may_detour.then(|| (Way::Subtract(fact.clone()), fact.trust)));
                continue;
            }
            let (is_unit, is_fixed) = (
                size.as_constant().is_some_and(|it| it.abs() == 1),
                self.guard.atoms.is_fixed(&size),
            );
            let mut others = rest.atoms().filter(|&it| self.guard.atoms.varies(it)).peekable();
            let is_alone = others.peek().is_none();
            // Undoing a division seldom gains anything, unless the dividend then cancels.
            let undoes = is_own
                && matches!(variable.source, Source::Division(..))
                && (!is_unit || Rc::ptr_eq(&fact.pair, &variable.facts[0].pair));
            if undoes && !others.any(|it| split.rest.has(it) || self.has_cases(it)) {
                detours.push((Way::Subtract(fact.clone()), Trust::Spare));
            } else if is_unit || !is_alone || !is_fixed {
                ways.push((Way::Subtract(fact.clone()), fact.trust));
            }
            if !is_unit && is_fixed && fact.trust == Trust::Tight {
                ways.push((Way::Divide(fact.clone()), fact.trust));
            }
        }
        let [low, high] = self.guard.atoms.range(&split.atom.into());
        let is_near = if split.is_falling { high < 1 << 30 } else { low > -(1 << 30) };
        let (has_cases, is_end_tight) = match variable.source {
            Source::Choice { is_least, .. } => (is_least != Some(split.is_falling), false),
            Source::Wrapped(..) => (true, false),
            Source::Data => (false, !split.is_falling && low == 0),
            _ => (
                false,
                is_near
                    && (!split.is_falling
                        || ways.is_empty()
                        || matches!(variable.source, Source::Division(..))),
            ),
        };
        ways.extend(has_cases.then_some((Way::Cases, Trust::Tight)));
        ways.push((Way::End, if is_end_tight { Trust::Tight } else { Trust::Loose }));
        ways.append(&mut detours);
        // A fact that brings in more atoms is likely about something else.
        let new_atoms = |way: &Way| match way {
            Way::Subtract(fact) | Way::Divide(fact) => {
                let is_new = |&it: &Atom| {
                    it != split.atom
                        && self.guard.atoms.varies(it)
                        && !split.rest.has(it)
                        && !split.factor.has(it)
                };
                fact.margin.is.atoms().any(|it| is_new(&it))
            }
            _ => false,
        };
        let has_plain_limits = matches!(variable.source, Source::Loop | Source::Choice { .. });
        ways.sort_by_key(|way| (way.1, has_plain_limits && new_atoms(&way.0)));
        ways
    }

    fn has_cases(&self, atom: Atom) -> bool {
        matches!(self.known.variables[&atom].source, Source::Choice { .. } | Source::Wrapped(..))
    }

    pub(super) fn reduce(&mut self, split: &Split, way: &Way, path: &Path) -> Option<Reduction> {
        let with = |limit: &Polynomial| Some(&split.factor.times(limit)? + &split.rest);
        let single = |goal, need| Reduction {
            cases: vec![(goal, path.deeper())],
            scale: 1,
            need,
            trust: Trust::Tight,
        };
        match way {
            Way::Subtract(fact) => self.subtract(split, fact, path),
            Way::Divide(fact) => {
                let (size, rest) = fact.margin.is.split(split.atom)?;
                let size = if split.is_falling { -&size } else { size };
                let positive = self.guard.at_least_zero(&(&size + -1))?;
                let least = self.least(&-&rest, &path.deeper())?;
                let most = self.guard.atoms.computed(Op::Div, &-&least.is, &size);
                let need = self.guard.all([fact.margin.need, positive, least.need]);
                Some(single(with(&if split.is_falling { most } else { -&most })?, need))
            }
            Way::End => {
                let end = self.guard.atoms.range(&split.atom.into())[usize::from(split.is_falling)];
                Some(single(
                    with(&Some(end).filter(|it| it.unsigned_abs() <= u64::MAX.into())?.into())?,
                    Need::NOTHING,
                ))
            }
            Way::Cases => match &self.variable(split.atom).source {
                Source::Wrapped(number, [low, high]) => {
                    let above = self.search(&(&number.is + -low), &path.deeper())?;
                    let below = self.search(&(&-&number.is + *high), &path.deeper())?;
                    Some(single(with(&number.is)?, self.guard.all([number.need, above, below])))
                }
                Source::Choice { cases, .. } => {
                    let case =
                        |(arm, facts): &(Number, _)| Some((with(&arm.is)?, path.under(facts)));
                    // A condition that is not understood may be what keeps one of the cases in bounds.
                    let is_tight = cases.iter().all(|(_, facts)| facts.are_complete);
                    Some(Reduction {
                        cases: cases.iter().map(case).collect::<Option<_>>()?,
                        scale: 1,
                        need: self.guard.all(cases.iter().map(|(arm, _)| arm.need)),
                        trust: if is_tight { Trust::Tight } else { Trust::Loose },
                    })
                }
                _ => None,
            },
        }
    }

    fn subtract(&mut self, split: &Split, fact: &Rc<Fact>, path: &Path) -> Option<Reduction> {
        let (size, rest) = fact.margin.is.split(split.atom)?;
        let mut next = path.deeper();
        if self.top(&fact.margin.is) != Some(split.atom) {
            next.detours.push(fact.pair.clone());
        }
        // The multiple must be at least 0, which it is if the size is a constant with the factor's sign.
        let (scale, multiple, sign) = match (split.factor.over(&size), size.as_constant()) {
            (Some(multiple), Some(_)) => (1, multiple, Need::NOTHING),
            (Some(multiple), None) => {
                (1, multiple.clone(), self.search(&multiple, &path.deeper())?)
            }
            (None, Some(size)) => {
                (size.abs(), split.factor.times(&size.signum().into())?, Need::NOTHING)
            }
            (None, None) => return None,
        };
        let goal = &split.rest.times(&scale.into())? - &multiple.times(&rest)?;
        let need = self.guard.both(fact.margin.need, sign);
        Some(Reduction { cases: vec![(goal, next)], scale, need, trust: Trust::Tight })
    }

    /// Whether a `reduction` gets rid of more varying atoms than the one that it replaces, and adds none.
    /// `block * 256 + thread < n` does so for an index that has both.
    pub(super) fn cancels_more(&self, split: &Split, reduction: &Reduction) -> bool {
        let [(goal, _)] = &reduction.cases[..] else { return false };
        let varies = |atom: &Atom| self.guard.atoms.varies(*atom);
        split.rest.atoms().filter(varies).any(|atom| !goal.has(atom))
            && goal
                .atoms()
                .filter(varies)
                .all(|atom| split.rest.has(atom) || split.factor.has(atom))
    }
}
