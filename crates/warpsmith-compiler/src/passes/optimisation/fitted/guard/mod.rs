//! Builds the test that the runtime makes of a launch.
//!
//! A proof ends in a [`Need`]: a condition on the launch's sizes and arguments under which it holds.
//! A pass that acts on the proof has the guard [require](Guard::require) that.

mod atoms;
mod costs;
mod polynomial;
mod samples;
mod steps;

use std::collections::{HashMap, HashSet};

use warpsmith_manifest::{Op, Step};

pub(super) use self::atoms::{Atoms, Range, quotients, range_of};
pub(super) use self::polynomial::{Atom, Polynomial, Product};
use self::samples::{Margins, Odds};
use self::steps::Steps;

/// A guard takes on no more once it is this long, since a launch with new sizes pays for each step.
const MOST_STEPS: usize = 600;

/// A condition on a launch.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Need(usize);

impl Need {
    /// What every launch meets.
    pub(super) const NOTHING: Self = Self(usize::MAX);
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Condition {
    /// The polynomial is at least 0.
    Margin(Polynomial),
    Both(Need, Need),
    Either(Need, Need),
    /// Whatever the proof of a loop's invariant needs. That proof may assume the invariant itself.
    Invariant(usize),
}

/// A condition, and how it fares in made-up launches.
#[derive(Clone)]
struct Judged {
    condition: Condition,
    /// What is at least 0 just when it holds, unless it names an invariant.
    margin: Option<Polynomial>,
    odds: Odds,
    margins: Margins,
}

#[derive(Clone, Default)]
pub(super) struct Guard {
    pub(super) atoms: Atoms,
    conditions: Vec<Judged>,
    needs: HashMap<Condition, Need>,
    /// What the proof of each invariant needs, once there is one.
    invariants: Vec<Option<Need>>,
    /// The needs of proofs that ran short of their budget.
    pub(super) hasty: HashSet<Need>,
    /// For a need that has two cases, what it would cost to meet both without asking which applies.
    without_cases: HashMap<Need, Need>,
    required: HashSet<Need>,
    /// The polynomials that are at least 0 in every launch that passes.
    margins: Vec<Polynomial>,
    /// The required needs that are met in one of several ways.
    chosen: Vec<Need>,
    steps: Steps,
}

impl Guard {
    pub(super) fn steps(&self) -> &[Step] {
        &self.steps.all
    }

    /// That `margin` is at least 0, unless no ordinary launch seems to meet that.
    pub(super) fn at_least_zero(&mut self, margin: &Polynomial) -> Option<Need> {
        self.surely(margin)
            .filter(|&need| need == Need::NOTHING || self.conditions[need.0].odds != Odds::Remote)
    }

    /// That `margin` is at least 0, unless no launch at all meets that.
    pub(super) fn surely(&mut self, margin: &Polynomial) -> Option<Need> {
        let margin = margin.reduced();
        match self.atoms.range(&margin) {
            _ if self.atoms.is_natural(&margin) => Some(Need::NOTHING),
            [_, ..0] => None,
            // A smaller constant asks for more, and leaves the host's arithmetic room.
            _ => {
                Some(self.add(Condition::Margin(&margin + ((1 << 62) - margin.constant()).min(0))))
            }
        }
    }

    pub(super) fn both(&mut self, left: Need, right: Need) -> Need {
        match (left, right) {
            (Need::NOTHING, only) | (only, Need::NOTHING) => only,
            _ if self.implies(left, right) => left,
            _ if self.implies(right, left) => right,
            _ => self.add(Condition::Both(left, right)),
        }
    }

    pub(super) fn all(&mut self, needs: impl IntoIterator<Item = Need>) -> Need {
        needs.into_iter().fold(Need::NOTHING, |all, need| self.both(all, need))
    }

    pub(super) fn either(&mut self, left: Need, right: Need) -> Need {
        match (left, right) {
            (Need::NOTHING, _) | (_, Need::NOTHING) => Need::NOTHING,
            _ if self.covers_all(left, right) => Need::NOTHING,
            _ if self.implies(left, right) => right,
            _ if self.implies(right, left) => left,
            _ => self.add(Condition::Either(left, right)),
        }
    }

    /// Each launch is in one of two cases. Each has what makes it apply, and what it then needs.
    pub(super) fn in_each_case(&mut self, cases: [[Need; 2]; 2]) -> Need {
        let [first, second] = cases.map(|case| self.all(case));
        let (need, both) = (self.either(first, second), self.both(cases[0][1], cases[1][1]));
        if need != Need::NOTHING && need != both {
            self.without_cases.insert(need, both);
        }
        need
    }

    /// As [`Self::either`], for two proofs of one goal. One that never seems to help is left out.
    pub(super) fn better(&mut self, left: Need, right: Need) -> Need {
        match (left, right) {
            (Need::NOTHING, _) | (_, Need::NOTHING) => Need::NOTHING,
            _ if self.seems_no_stricter(left, right) => left,
            _ if self.seems_no_stricter(right, left) => right,
            _ => self.either(left, right),
        }
    }

    /// Stands for what the proof of an invariant will need, until [`Self::settle`] says what that is.
    pub(super) fn invariant(&mut self) -> Need {
        self.invariants.push(None);
        self.add(Condition::Invariant(self.invariants.len() - 1))
    }

    pub(super) fn settle(&mut self, invariant: Need, need: Need) {
        if let Condition::Invariant(index) = self.conditions[invariant.0].condition {
            self.invariants[index] = Some(need);
        }
    }

    /// Turns away the launches that do not meet `need`. Returns false if the guard is too long for that.
    #[must_use]
    pub(super) fn require(&mut self, need: Need) -> bool {
        let has_room = need == Need::NOTHING || self.steps.all.len() < MOST_STEPS;
        let mut stack = Vec::from_iter(has_room.then_some(need));
        while let Some(need) = stack.pop() {
            if need == Need::NOTHING || !self.required.insert(need) {
                continue;
            }
            match self.conditions[need.0].condition.clone() {
                Condition::Margin(margin) if self.is_implied(&margin) => {}
                Condition::Margin(margin) => {
                    self.steps.subtract(Op::Sub, &self.atoms, &margin);
                    self.atoms.learn(&margin);
                    self.margins.push(margin);
                }
                Condition::Both(left, right) => stack.extend([right, left]),
                Condition::Either(..) => {
                    self.chosen.push(need);
                    if let Some(margin) = self.margin(need, &mut stack, &mut HashMap::new()) {
                        let zero = self.steps.add(Step::Number(0));
                        self.steps.apply(Op::Sub, margin, zero);
                    }
                }
                Condition::Invariant(index) => {
                    stack.push(self.invariants[index].expect("only proved invariants are used"));
                }
            }
        }
        has_room
    }

    /// The step that computes a number which the host knows.
    pub(super) fn value(&mut self, number: &Polynomial) -> usize {
        self.steps.value(&self.atoms, number)
    }

    /// A step that is at least 0 if `need` is met, or `None` if it is met anyway. The invariants that it
    /// names go to `more`, to be required outright.
    fn margin(
        &mut self,
        need: Need,
        more: &mut Vec<Need>,
        known: &mut HashMap<Need, Option<usize>>,
    ) -> Option<usize> {
        if let Some(&step) = known.get(&need) {
            return step;
        }
        let step = match self.conditions[need.0].condition.clone() {
            Condition::Margin(margin) => (!self.is_implied(&margin)).then(|| self.value(&margin)),
            Condition::Both(left, right) => {
                let sides = [left, right].map(|side| self.margin(side, more, known));
                sides.into_iter().flatten().reduce(|a, b| self.steps.apply(Op::Min, a, b))
            }
            Condition::Either(left, right) => self.margin(left, more, known).and_then(|left| {
                let right = self.margin(right, more, known)?;
                Some(self.steps.apply(Op::Max, left, right))
            }),
            Condition::Invariant(_) => {
                more.push(need);
                None
            }
        };
        known.insert(need, step);
        step
    }

    fn is_implied(&self, margin: &Polynomial) -> bool {
        self.margins.iter().any(|other| self.atoms.is_natural(&(margin - other)))
    }

    fn implies(&self, strong: Need, weak: Need) -> bool {
        match (&self.conditions[strong.0].condition, &self.conditions[weak.0].condition) {
            _ if strong == weak => true,
            (Condition::Margin(strong), Condition::Margin(weak)) => {
                self.atoms.is_natural(&(weak - strong))
            }
            (&Condition::Both(left, right), _) if left == weak || right == weak => true,
            (_, &Condition::Either(left, right)) => left == strong || right == strong,
            _ => false,
        }
    }

    /// Whether each launch meets one of the two, as with `len >= 1` and `len <= 0`.
    fn covers_all(&self, left: Need, right: Need) -> bool {
        match (&self.conditions[left.0].condition, &self.conditions[right.0].condition) {
            (Condition::Margin(left), Condition::Margin(right)) => {
                self.atoms.range(&(left + right))[0] >= -1
            }
            _ => false,
        }
    }

    fn add(&mut self, condition: Condition) -> Need {
        *self.needs.entry(condition).or_insert_with_key(|condition| {
            let mut join = |sides: [Need; 2], op: Op| {
                let [left, right] = sides.map(|it| &self.conditions[it.0]);
                let margin = left
                    .margin
                    .as_ref()
                    .zip(right.margin.as_ref())
                    .map(|(a, b)| self.atoms.computed(op, a, b));
                let pick = if op == Op::Min { i128::min } else { i128::max };
                (margin, std::array::from_fn(|at| pick(left.margins[at], right.margins[at])))
            };
            let (margin, margins) = match *condition {
                Condition::Margin(ref margin) => (Some(margin.clone()), self.atoms.margins(margin)),
                Condition::Both(left, right) => join([left, right], Op::Min),
                Condition::Either(left, right) => join([left, right], Op::Max),
                Condition::Invariant(_) => (None, [i128::MAX; _]),
            };
            let odds = match (condition, &margin) {
                (Condition::Margin(_), Some(margin)) => self.atoms.odds(margin),
                // Two that often fail may never fail together.
                (Condition::Either(..), Some(margin)) if margins.iter().all(|&it| it >= 0) => {
                    self.atoms.odds(margin).max(Odds::Fair)
                }
                _ => Odds::Fair,
            };
            self.conditions.push(Judged { condition: condition.clone(), margin, odds, margins });
            Need(self.conditions.len() - 1)
        })
    }
}

#[test]
fn a_guard_has_only_what_can_fail_and_is_not_implied() {
    let mut guard = Guard::default();
    let [len, blocks] = [Step::Size(1), Step::Grid(0)].map(|step| guard.atoms.input(step, 64));
    assert!(guard.at_least_zero(&(&blocks + -1)) == Some(Need::NOTHING));
    for margin in [&blocks - &len, &(&blocks - &len) + 1] {
        let need = guard.at_least_zero(&margin).unwrap();
        assert!(guard.require(need));
    }
    assert_eq!(guard.steps(), [Step::Grid(0), Step::Size(1), Step::Op(Op::Sub, 0, 1)]);
}

#[test]
fn needs_are_judged_by_how_many_launches_meet_them() {
    let mut guard = Guard::default();
    let [rows, len] = [Step::Size(1), Step::Size(3)].map(|step| guard.atoms.input(step, 64));
    let mut judge = |margin| guard.at_least_zero(&margin).map(|need| guard.is_cheap(need));
    assert_eq!(judge(&len - &len.times(&(&rows + -1)).unwrap()), None);
    assert_eq!(judge(&len - &rows.times(&rows).unwrap()), Some(false));
    assert_eq!(judge(&-&(&rows + &len) + (1 << 31)), Some(true));
}
