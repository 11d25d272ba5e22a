//! Builds the test that the runtime makes of a launch.

use std::collections::{BTreeSet, HashMap};
use std::hash::Hash;

use warpsmith_manifest::{Fitted, Op, Step};

/// A longer guard could cost a launch more than its entry saves.
const MOST_STEPS: usize = 256;

const SAMPLES: usize = 128;

/// A number that is the same for the whole launch, if the launch gives it a value at all.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Term(usize);

#[derive(Default)]
pub(super) struct Guard {
    steps: Vec<Step>,
    /// The value of each step in each of some made-up launches.
    samples: Vec<[Option<u64>; SAMPLES]>,
    terms: HashMap<Step, Term>,
    required: BTreeSet<Term>,
}

impl Guard {
    pub(super) fn term(&mut self, step: Step) -> Term {
        *self.terms.entry(step).or_insert_with(|| {
            let sample = |launch: usize| match step {
                Step::Number(number) => Some(number),
                Step::Op(op, left, right) => {
                    op.apply(self.samples[left][launch]?, self.samples[right][launch]?)
                }
                leaf => Some(made_up(leaf, launch)),
            };
            self.samples.push(std::array::from_fn(sample));
            self.steps.push(step);
            Term(self.steps.len() - 1)
        })
    }

    pub(super) fn number(&mut self, number: u64) -> Term {
        self.term(Step::Number(number))
    }

    pub(super) fn as_number(&self, term: Term) -> Option<u64> {
        match self.steps[term.0] {
            Step::Number(number) => Some(number),
            _ => None,
        }
    }

    /// `None` if no launch seems to give it a value, as for `len - (len + 1)`.
    pub(super) fn apply(&mut self, op: Op, left: Term, right: Term) -> Option<Term> {
        Some(match (op, self.as_number(left), self.as_number(right)) {
            (_, Some(left), Some(right)) => self.number(op.apply(left, right)?),
            (Op::Add | Op::Sub | Op::SaturatingSub | Op::Max, _, Some(0))
            | (Op::Mul | Op::Div, _, Some(1))
            | (Op::Mul | Op::Min, Some(0), _) => left,
            (Op::Add | Op::Max, Some(0), _)
            | (Op::Mul, Some(1), _)
            | (Op::Mul | Op::Min, _, Some(0)) => right,
            (Op::Min | Op::Max, ..) if left == right => left,
            _ => Some(self.term(Step::Op(op, left.0, right.0)))
                .filter(|term| self.samples[term.0].iter().any(Option::is_some))?,
        })
    }

    /// Turns away every launch that leaves one of `terms` without a value.
    pub(super) fn require(&mut self, terms: impl IntoIterator<Item = Term>) {
        self.required.extend(terms);
    }

    /// The steps that the requirements need; `None` if there are none, or too many.
    pub(super) fn finish(self) -> Option<Vec<Step>> {
        // Each launch pays for each step, so those that cannot fail count only as operands.
        let can_fail = can_fail(&self.steps);
        let required = self.with_operands(|index| self.required.contains(&Term(index)));
        let is_needed = self.with_operands(|index| required[index] && can_fail[index]);
        let (mut steps, mut moved_to) = (Vec::new(), Vec::new());
        for (step, is_needed) in self.steps.into_iter().zip(is_needed) {
            moved_to.push(steps.len());
            steps.extend(is_needed.then(|| match step {
                Step::Op(op, left, right) => Step::Op(op, moved_to[left], moved_to[right]),
                leaf => leaf,
            }));
        }
        (1..=MOST_STEPS).contains(&steps.len()).then_some(steps)
    }

    /// For each step, whether it is chosen or a chosen one depends on it.
    fn with_operands(&self, is_chosen: impl Fn(usize) -> bool) -> Vec<bool> {
        let mut found: Vec<_> = (0..self.steps.len()).map(is_chosen).collect();
        for (index, &step) in self.steps.iter().enumerate().rev() {
            if let (Step::Op(_, left, right), true) = (step, found[index]) {
                (found[left], found[right]) = (true, true);
            }
        }
        found
    }
}

/// The value of an input in one of the made-up launches. It is 1 throughout the first. After that it is
/// mostly small, so that a large one is often larger than a product of others.
fn made_up(leaf: Step, launch: usize) -> u64 {
    // Unlike the standard library's hash, this is the same whichever Rust built the compiler.
    let mut hasher = crc32fast::Hasher::new();
    (leaf, launch).hash(&mut hasher);
    // A checksum is linear, so its bits are mixed before three of them are taken.
    let mixed = u64::from(hasher.finalize()).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let choice = (mixed ^ mixed >> 32).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 61;
    if launch == 0 { 1 } else { [1, 1, 1, 2, 8, 64, 1 << 24, 1 << 24][choice as usize] }
}

/// For each step, whether some launch gives its operands a value and it none.
fn can_fail(steps: &[Step]) -> Vec<bool> {
    let mut ranges = Vec::<[u64; 2]>::new();
    let judge = |&step: &Step| {
        let [low, high] = match step {
            Step::Number(number) => [Some(number); 2],
            Step::Param(_) => [0, u32::MAX.into()].map(Some),
            Step::Size(_) => [0, Fitted::LARGEST_SIZE].map(Some),
            Step::Grid(axis) => [1, if axis == 0 { i32::MAX as u64 } else { 65_535 }].map(Some),
            Step::Block(_) => [1, 1024].map(Some),
            Step::Op(op, left, right) => {
                let ([low, high], [least, most]) = (ranges[left], ranges[right]);
                match op {
                    Op::Sub | Op::SaturatingSub | Op::Div => {
                        [op.apply(low, most), op.apply(high, least)]
                    }
                    Op::Rem => [(least > 0).then_some(0), most.checked_sub(1)],
                    _ => [op.apply(low, least), op.apply(high, most)],
                }
            }
        };
        ranges.push([low.unwrap_or(0), high.unwrap_or(u64::MAX)]);
        low.and(high).is_none() || matches!(step, Step::Size(_))
    };
    steps.iter().map(judge).collect()
}

#[test]
fn only_what_can_fail_is_left() {
    let mut guard = Guard::default();
    let [len, blocks, two] =
        [Step::Size(1), Step::Grid(0), Step::Number(2)].map(|it| guard.term(it));
    let harmless = guard.apply(Op::Mul, blocks, two).unwrap();
    let covers = guard.apply(Op::Sub, blocks, len).unwrap();
    guard.require([harmless, covers]);
    assert_eq!(guard.finish().unwrap(), [Step::Size(1), Step::Grid(0), Step::Op(Op::Sub, 1, 0)]);
}

#[test]
fn what_no_launch_meets_is_no_term() {
    let mut guard = Guard::default();
    let [len, other, one] =
        [Step::Size(1), Step::Size(3), Step::Number(1)].map(|it| guard.term(it));
    let past_the_end = guard.apply(Op::Add, len, one).unwrap();
    assert!(guard.apply(Op::Sub, len, past_the_end).is_none());
    assert!(guard.apply(Op::Sub, other, past_the_end).is_some());
}
