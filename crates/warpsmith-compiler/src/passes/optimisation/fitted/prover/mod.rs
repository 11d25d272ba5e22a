//! Proves inequalities between a kernel's integers, for all threads of the launches that pass a guard.
//!
//! Each integer becomes a polynomial in atoms ([`values`]). Some atoms are fixed for the launch, such as
//! a length. The others vary, such as the thread's index or the number of trips that a loop has made.
//! Branches ([`facts`]) and the [`invariants`] of loops put limits on those. A proof replaces each
//! varying atom with its worst limit ([`search`]), which leaves a condition that the host can test.
//!
//! For `a[i * n + k]` under `i < rows` and `k < n`, the goal is `len - 1 - i * n - k >= 0`. The worst `k` is
//! `n - 1` and the worst `i` is `rows - 1`, so the proof needs `len - rows * n >= 0`.

mod conditions;
mod divisions;
mod facts;
mod floats;
mod inputs;
mod invariants;
mod operations;
mod search;
mod values;
mod ways;

use std::collections::HashMap;
use std::rc::Rc;

use warpsmith_abi::operations::Position;

pub(super) use self::facts::Facts;
use self::facts::{Fact, Trust};
use self::invariants::Guess;
use super::guard::{Atom, Guard, Need, Polynomial, Range, range_of};
use crate::analysis::checks::passing_outcome;
use crate::analysis::loops::Loops;
use crate::kernel::Kernel;
use crate::llvm::{Block, Context, Value};

/// How many goals the proofs for one kernel may look at. Any proof after that fails.
const BUDGET: u32 = 40_000;

/// What an integer is, in the launches that meet a need.
#[derive(Clone)]
pub(super) struct Number {
    pub(super) is: Polynomial,
    pub(super) need: Need,
}

impl<T: Into<Polynomial>> From<T> for Number {
    fn from(is: T) -> Self {
        Self { is: is.into(), need: Need::NOTHING }
    }
}

/// What is known of an atom that varies, besides its range.
struct Variable {
    /// An atom is defined by those of lower rank, so a proof replaces the highest first.
    rank: u32,
    /// These hold wherever the atom exists.
    facts: Vec<Rc<Fact>>,
    source: Source,
}

#[derive(Clone)]
enum Source {
    /// It comes from memory, or from an operation that is not understood.
    Data,
    /// An index of the thread or its block.
    Position,
    /// The number of trips that a loop has finished, or a value that a loop changes in another way.
    Loop,
    /// A quotient or a remainder of these two. Its first two facts say that the first is
    /// `divisor * quotient + remainder`.
    Division(Polynomial, Polynomial),
    /// Only its own facts limit it, as they do a signed remainder.
    Limited,
    /// It is one of the cases, in each of which some more facts hold.
    Choice { cases: Vec<(Number, Facts)>, is_least: Option<bool> },
    /// It is this number, wherever that is within this range and so has not wrapped.
    Wrapped(Number, Range),
}

/// Tells apart the atoms that several instructions may share.
#[derive(PartialEq, Eq, Hash)]
enum Key {
    Position(Position),
    Trips(Block),
    Quotient(Polynomial, Polynomial),
    Remainder(Polynomial, Polynomial),
    Extreme(bool, Polynomial, Polynomial),
    /// The signed or the unsigned reading of a value.
    Reading(Value, bool),
}

/// All that has been worked out. It may rest on guesses, and is dropped when one of them is wrong.
#[derive(Default)]
struct Known {
    numbers: HashMap<Value, Number>,
    variables: HashMap<Atom, Rc<Variable>>,
    atoms: HashMap<Key, Atom>,
    facts: HashMap<Block, Facts>,
}

pub(super) struct Prover<'a> {
    pub(super) guard: &'a mut Guard,
    context: Context,
    kernel: &'a Kernel,
    function: Value,
    loops: &'a Loops,
    /// Each instruction's place in an order in which it follows all that dominate it.
    ranks: HashMap<Value, u32>,
    guesses: HashMap<Block, Vec<Guess>>,
    known: Known,
    /// Whether a check that a thread has passed counts as a fact.
    trusts_checks: bool,
    /// What is left of [`BUDGET`], and of the current proof's share.
    budget: [u32; 2],
}

impl<'a> Prover<'a> {
    /// The function must not change while the prover lives. It knows little of loops until
    /// [`Self::find_invariants`] has run.
    pub(super) fn new(
        context: Context,
        kernel: &'a Kernel,
        function: Value,
        loops: &'a Loops,
        guard: &'a mut Guard,
    ) -> Self {
        let instructions = function.blocks_in_order().into_iter().flat_map(Block::instructions);
        let ranks = instructions.zip(3..).collect();
        let (guesses, known) = Default::default();
        let mut prover = Self {
            guard,
            context,
            kernel,
            function,
            loops,
            ranks,
            guesses,
            known,
            trusts_checks: true,
            budget: [BUDGET, 0],
        };
        prover.require_small_sizes();
        prover
    }

    /// Makes the proofs hold even for a thread that goes on past a check which it has failed.
    pub(super) fn ignore_checks(&mut self) {
        (self.trusts_checks, self.known) = (false, Known::default());
    }

    /// Whether the branch that ends `block` is a check from which nothing may be concluded.
    fn ignores(&self, block: Block) -> bool {
        !self.trusts_checks && passing_outcome(block).is_some()
    }

    /// Whether the instructions of `block` can run at all. Nothing may be asked of other blocks.
    pub(super) fn reaches(&self, block: Block) -> bool {
        self.ranks.contains_key(&block.terminator())
    }

    /// What makes `smaller <= larger` true where the `facts` hold.
    pub(super) fn at_most(
        &mut self,
        smaller: &Number,
        larger: &Number,
        facts: &Facts,
    ) -> Option<Need> {
        let need = self.prove(&(&larger.is - &smaller.is), facts)?;
        Some(self.guard.all([smaller.need, larger.need, need]))
    }

    /// What keeps `number` within a range where the `facts` hold.
    pub(super) fn within(
        &mut self,
        number: &Number,
        [low, high]: Range,
        facts: &Facts,
    ) -> Option<Need> {
        let above = self.at_most(&low.into(), number, facts)?;
        let below = self.at_most(number, &high.into(), facts)?;
        Some(self.guard.both(above, below))
    }

    /// What holds where `value` is defined.
    pub(super) fn facts_of(&mut self, value: Value) -> Facts {
        if self.ranks.contains_key(&value) { self.facts(value.block()) } else { Facts::NONE }
    }

    fn variable(&self, atom: Atom) -> Rc<Variable> {
        self.known.variables[&atom].clone()
    }

    /// Makes an atom. `facts` gives polynomials in it that are at least 0.
    fn add_variable(
        &mut self,
        rank: u32,
        range: Range,
        source: Source,
        facts: impl FnOnce(&Polynomial) -> Vec<Number>,
    ) -> Atom {
        let atom = self.guard.atoms.varying(range);
        let facts = facts(&atom.into()).into_iter().map(|it| Fact::new(it, Trust::Tight)).collect();
        self.known.variables.insert(atom, Rc::new(Variable { rank, facts, source }));
        atom
    }

    /// The varying atom of the highest rank.
    fn top(&self, polynomial: &Polynomial) -> Option<Atom> {
        let rank = |atom| Some((self.known.variables.get(&atom)?.rank, atom));
        polynomial.atoms().filter_map(rank).max().map(|(_, atom)| atom)
    }

    /// The rank for an atom that is defined by these.
    fn rank_above(&self, polynomials: &[&Polynomial]) -> u32 {
        let tops = polynomials.iter().filter_map(|it| self.top(it));
        tops.map(|atom| self.known.variables[&atom].rank).max().unwrap_or(0)
    }

    /// An atom for a reading of `value`, which is all that tells it from other atoms.
    fn reading(&mut self, value: Value, signed: bool, source: Source) -> Number {
        let key = Key::Reading(value, signed);
        if !self.known.atoms.contains_key(&key) {
            let range = range_of(bits(value).unwrap_or(64), signed);
            let rank = self.ranks.get(&value).copied().unwrap_or(0);
            let atom = self.add_variable(rank, range, source, |_| Vec::new());
            self.known.atoms.insert(Key::Reading(value, signed), atom);
        }
        self.known.atoms[&key].into()
    }
}

/// The width of a pointer, or of an integer that is no wider. Nothing is proved of other values.
pub(super) fn bits(value: Value) -> Option<u32> {
    let ty = value.ty();
    if ty.is_pointer() { Some(64) } else { ty.int_bits().filter(|&bits| bits <= 64) }
}
