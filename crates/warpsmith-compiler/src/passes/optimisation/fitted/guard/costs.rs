//! Estimates how many launches a need would turn away. A wrong estimate costs speed, and never soundness.

use std::collections::{HashMap, HashSet};

use super::atoms::Meaning;
use super::samples::{LAUNCHES, Odds};
use super::{Condition, Guard, Need, Polynomial};

impl Guard {
    /// Whether requiring this would turn away hardly any more launches.
    pub(in super::super) fn is_cheap(&self, need: Need) -> bool {
        self.is_within(need, &|_| false, &mut HashMap::new())
    }

    /// Whether `need` is cheap but for the margins that are `allowed`.
    fn is_within(
        &self,
        need: Need,
        allowed: &dyn Fn(&Polynomial) -> bool,
        known: &mut HashMap<Need, bool>,
    ) -> bool {
        if need == Need::NOTHING
            || self.conditions[need.0].odds == Odds::NearlyCertain
            || self.required.contains(&need)
        {
            return true;
        }
        if self.chosen.iter().any(|&other| self.seems_the_same(need, other)) {
            return true;
        }
        if let Some(&answer) = known.get(&need) {
            return answer;
        }
        // An invariant's proof comes back to the invariant.
        known.insert(need, true);
        let mut is_cheap = |need| self.is_within(need, allowed, known);
        let answer = match &self.conditions[need.0].condition {
            _ if self.without_cases.get(&need).is_some_and(|&both| is_cheap(both)) => true,
            Condition::Margin(margin) => allowed(margin) || self.is_implied(margin),
            &Condition::Both(left, right) => is_cheap(left) && is_cheap(right),
            &Condition::Either(left, right) => is_cheap(left) || is_cheap(right),
            &Condition::Invariant(index) => self.invariants[index].is_none_or(is_cheap),
        };
        known.insert(need, answer);
        answer
    }

    /// Whether `need` asks only for sums and products of the launch's numbers to be in order, and cheap things.
    pub(in super::super) fn is_plain(&self, need: Need) -> bool {
        let (mut seen, mut stack) = (HashSet::new(), vec![need]);
        while let Some(need) = stack.pop() {
            if seen.insert(need) && !self.is_cheap(need) {
                match &self.conditions[need.0].condition {
                    _ if self.hasty.contains(&need) => return false,
                    // A proof for both signs of a factor has half the budget for each, and may miss a limit.
                    _ if self.without_cases.contains_key(&need) && !self.is_limit(need) => {
                        return false;
                    }
                    Condition::Margin(margin)
                        if margin
                            .atoms()
                            .all(|it| matches!(self.atoms.meaning(it), Meaning::Input(_))) => {}
                    &(Condition::Both(left, right) | Condition::Either(left, right)) => {
                        stack.extend([left, right])
                    }
                    _ => return false,
                }
            }
        }
        true
    }

    /// Whether `need` asks only for cheap things, and for numbers to stay below some huge constant. A launch that
    /// fails that is too large for 32-bit indices.
    pub(in super::super) fn is_limit(&self, need: Need) -> bool {
        self.is_within(need, &|margin| margin.constant() >= 1 << 24, &mut HashMap::new())
    }

    pub(super) fn seems_no_stricter(&self, need: Need, other: Need) -> bool {
        let [need, other] = [need, other].map(|it| &self.conditions[it.0]);
        need.odds != Odds::Remote
            && need.margins.iter().zip(other.margins).all(|(&margin, other)| margin >= other)
    }

    /// Two proofs of one thing often end in needs that differ only in form.
    fn seems_the_same(&self, need: Need, required: Need) -> bool {
        let pairs = self.conditions[need.0].margins.iter().zip(self.conditions[required.0].margins);
        self.seems_no_stricter(need, required)
            && pairs.filter(|&(&a, b)| a == b).count() > LAUNCHES / 2
    }
}
