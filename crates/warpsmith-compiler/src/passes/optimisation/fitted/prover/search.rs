//! Replaces varying atoms one at a time, until only what the host knows is left.

use std::rc::Rc;

use warpsmith_manifest::Op;

use super::super::guard::{Need, Polynomial};
use super::facts::Trust;
use super::ways::{Reduction, Split, Way};
use super::{Facts, Number, Prover, Source};

/// How many goals one proof may look at, of which at most half go to second ways, and how long a chain of
/// them may be.
const GOALS: u32 = 400;
const DEPTH: u32 = 24;

/// The state of a proof at one of its goals.
#[derive(Clone)]
pub(super) struct Path {
    pub(super) facts: Rc<Facts>,
    /// The marks of the facts that have brought in atoms of higher rank, and may not be used again.
    pub(super) detours: Vec<Rc<()>>,
    /// Factors that the host knows, and that this case of the proof takes to be at least 0.
    pub(super) signs: Vec<Polynomial>,
    /// The facts from this index on are new to this goal.
    first_new: usize,
    depth: u32,
}

impl Path {
    fn new(facts: &Facts) -> Self {
        Self {
            facts: Rc::new(facts.clone()),
            detours: Vec::new(),
            signs: Vec::new(),
            first_new: 0,
            depth: 0,
        }
    }

    pub(super) fn deeper(&self) -> Self {
        Self { first_new: self.facts.all.len(), depth: self.depth + 1, ..self.clone() }
    }

    pub(super) fn under(&self, more: &Facts) -> Self {
        let mut facts = Facts::clone(&self.facts);
        more.all.iter().for_each(|fact| facts.add(fact));
        Self { facts: Rc::new(facts), ..self.deeper() }
    }
}

impl Prover<'_> {
    /// What makes `goal` at least 0 where the `facts` hold.
    pub(super) fn prove(&mut self, goal: &Polynomial, facts: &Facts) -> Option<Need> {
        if self.guard.atoms.range(goal)[0] >= 0 {
            return Some(Need::NOTHING);
        }
        self.budget[1] = GOALS;
        let need = self.search(goal, &Path::new(facts))?;
        // It has left some ways untried, and one of those may have asked for less.
        if self.budget[1] < GOALS / 2 {
            self.guard.hasty.insert(need);
        }
        Some(need)
    }

    /// A number that the host knows, and that `number` does not exceed where the `facts` hold.
    pub(super) fn greatest(&mut self, number: &Number, facts: &Facts) -> Option<Number> {
        self.budget[1] = GOALS;
        let least = self.least(&-&number.is, &Path::new(facts))?;
        Some(Number { is: -&least.is, need: self.guard.both(number.need, least.need) })
    }

    /// Takes one from the kernel's budget, if there is any left.
    pub(super) fn spend(&mut self) -> bool {
        self.budget[0] = self.budget[0].saturating_sub(1);
        self.budget[0] > 0
    }

    fn may_go_on(&mut self, path: &Path) -> bool {
        self.budget[1] = self.budget[1].saturating_sub(1);
        self.budget[1] > 0 && path.depth < DEPTH && self.spend()
    }

    pub(super) fn search(&mut self, goal: &Polynomial, path: &Path) -> Option<Need> {
        let mut need = match self.guard.atoms.range(goal) {
            [(0..), _] => return Some(Need::NOTHING),
            [_, ..0] => return None,
            _ => self.search_ways(goal, path)?,
        };
        // No thread gets here in a launch that fails a fact, such as `!bias.is_empty()`.
        for fact in &path.facts.all[path.first_new..] {
            if fact.trust == Trust::Tight
                && need != Need::NOTHING
                && self.guard.atoms.is_fixed(&fact.margin.is)
                && let Some(fails) = self.guard.surely(&(&-&fact.margin.is + -1))
            {
                let fails = self.guard.both(fails, fact.margin.need);
                need = self.guard.either(need, fails);
            }
        }
        Some(need)
    }

    fn search_ways(&mut self, goal: &Polynomial, path: &Path) -> Option<Need> {
        let Some(atom) = self.top(goal) else { return self.guard.at_least_zero(goal) };
        self.may_go_on(path).then_some(())?;
        let likely = self.split(goal, atom, path, false)?;
        if self.guard.is_cheap(likely.need) || !self.guard.atoms.is_fixed(&likely.factor) {
            let need = self.search_split(&likely, path)?;
            return Some(self.guard.both(need, likely.need));
        }
        // Nothing says whether `256 - 2 * halo` is positive, as `width - 256` would be. So both signs are tried.
        let splits = [Some(likely), self.split(goal, atom, path, true)].into_iter().flatten();
        let case = |split: Split| {
            Some([split.need, self.search_split(&split, &self.with_sign(&split, path))?])
        };
        match splits.filter_map(case).collect::<Vec<_>>()[..] {
            [first, second] => Some(self.guard.in_each_case([first, second])),
            [only] => Some(self.guard.all(only)),
            _ => None,
        }
    }

    /// What the goal needs, given that its factor has the sign that the `split` assumes.
    fn search_split(&mut self, split: &Split, path: &Path) -> Option<Need> {
        let (mut found, mut has_cancelled) = (None, false);
        for (way, trust) in self.ways(split, path) {
            if (has_cancelled && self.is_coarse(split, &way))
                || (found.is_some() && (trust == Trust::Spare || self.budget[1] < GOALS / 2))
            {
                continue;
            }
            let Some(reduction) = self.reduce(split, &way, path) else { continue };
            let Some(need) = self.search_cases(&reduction) else { continue };
            if self.guard.is_cheap(need) {
                found = Some(need);
                break;
            } else if trust.max(reduction.trust) < Trust::Loose {
                has_cancelled |= self.cancels_more(split, &reduction);
                found = Some(found.map_or(need, |other| self.guard.better(other, need)));
            }
        }
        found
    }

    fn search_cases(&mut self, reduction: &Reduction) -> Option<Need> {
        let mut all = reduction.need;
        for (goal, path) in &reduction.cases {
            // An integer is at least 0 if a multiple of it is above minus that multiplier.
            let need = self.search(&(goal + (reduction.scale - 1)), path)?;
            all = self.guard.both(all, need);
        }
        Some(all)
    }

    /// Whether `way` says less than one that has cancelled several atoms, as the block's and the grid's own
    /// limits say less than `i < n`.
    fn is_coarse(&self, split: &Split, way: &Way) -> bool {
        let variable = &self.known.variables[&split.atom];
        match (&variable.source, way) {
            (Source::Position, Way::Subtract(fact)) => Rc::ptr_eq(fact, &variable.facts[0]),
            (Source::Position | Source::Loop | Source::Division(..), Way::End)
            | (Source::Loop, Way::Divide(_)) => true,
            _ => false,
        }
    }

    /// A number that the host knows, and that `polynomial` is not below.
    pub(super) fn least(&mut self, polynomial: &Polynomial, path: &Path) -> Option<Number> {
        let Some(atom) = self.top(polynomial) else { return Some(polynomial.clone().into()) };
        self.may_go_on(path).then_some(())?;
        let split = self.split(polynomial, atom, path, false)?;
        let (mut best, mut has_cancelled) = (None::<Number>, false);
        for (way, trust) in self.ways(&split, path) {
            if (has_cancelled && self.is_coarse(&split, &way)) || trust == Trust::Spare {
                continue;
            }
            let Some(reduction) = self.reduce(&split, &way, path) else { continue };
            if reduction.cases.iter().any(|case| case.1.detours.len() > path.detours.len()) {
                continue;
            }
            let Some(limit) = self.least_of_cases(&reduction) else { continue };
            let is_tight = (trust, reduction.trust) == (Trust::Tight, Trust::Tight);
            // The caller cannot tell a loose limit from a tight one, unless it is a small constant.
            if !is_tight
                && (best.is_some() || limit.is.as_constant().is_none_or(|it| it.abs() >= 1 << 16))
            {
                continue;
            }
            has_cancelled |= self.cancels_more(&split, &reduction);
            best = Some(match best {
                None => limit,
                Some(best) if !self.guard.is_cheap(limit.need) => best,
                Some(best) => Number {
                    is: self.guard.atoms.computed(Op::Max, &best.is, &limit.is),
                    need: self.guard.both(best.need, limit.need),
                },
            });
        }
        best.map(|best| Number { need: self.guard.both(best.need, split.need), ..best })
    }

    fn least_of_cases(&mut self, reduction: &Reduction) -> Option<Number> {
        let (mut least, mut need) = (None, reduction.need);
        for (polynomial, path) in &reduction.cases {
            let limit = self.least(polynomial, path)?;
            need = self.guard.both(need, limit.need);
            least = Some(self.guard.atoms.computed(
                Op::Min,
                least.as_ref().unwrap_or(&limit.is),
                &limit.is,
            ));
        }
        // This rounds up.
        let is = -&self.guard.atoms.computed(Op::Div, &-&least?, &reduction.scale.into());
        Some(Number { is, need })
    }
}
