//! The values that an integer can have, and the offsets that a pointer into a stack slot can have.
//!
//! Each value starts with none, and gains what its operands give it until nothing changes. The conditions
//! on the way to a block cut the values down there, which is what bounds a loop's counter.

use std::cell::RefCell;
use std::collections::HashMap;

use warpsmith_abi::operations::{Op, Position};

use super::conditions::without_not;
use super::counters::{negated, swapped};
use super::intervals::Interval;
use super::loops::Loops;
use crate::llvm::{Block, Context, Intrinsic, Opcode, Predicate, Value};
use crate::operations;

/// How often a value may grow step by step. A loop over an array takes a round for each element. After
/// that, each step rounds the value up to a whole number of bits.
const EXACT_ROUNDS: usize = 300;

/// A comparison that is known to hold.
pub(super) type Fact = (Value, Predicate, Value);

/// How one value is known to compare with each of some others.
type Bounds = Vec<(Predicate, Value)>;

#[derive(Clone, Copy, PartialEq)]
struct Range {
    /// The stack slot from which a pointer's offsets count, if it is known to have one.
    slot: Option<Value>,
    numbers: Interval,
    /// A pointer may also be null.
    may_be_null: bool,
}

/// Answers questions about one function, and works out only what they need.
pub(super) struct Ranges {
    pub(super) context: Context,
    pub(super) loops: Loops,
    /// `None` is for a value that nothing gives yet, or ever.
    known: RefCell<HashMap<Value, Option<Range>>>,
    facts: RefCell<HashMap<(Value, Block), Bounds>>,
}

impl Ranges {
    pub(super) fn new(context: Context, function: Value) -> Self {
        Self { context, loops: Loops::new(function), known: <_>::default(), facts: <_>::default() }
    }

    /// The greatest value of an `integer` in `block`.
    pub(super) fn most(&self, integer: Value, block: Block) -> u64 {
        self.solved(integer, block).map_or(0, |range| range.numbers.most)
    }

    /// The offsets from the start of `slot` at which `pointer` can be used in `block`.
    pub(super) fn offsets(&self, pointer: Value, slot: Value, block: Block) -> Option<Interval> {
        self.solved(pointer, block).filter(|range| range.slot == Some(slot)).map(|it| it.numbers)
    }

    /// Whether an integer operation or a cast gives what it would on numbers of any size.
    pub(super) fn never_wraps(&self, value: Value) -> bool {
        value.is_instruction() && {
            self.solved(value, value.block());
            self.exact(value).is_some()
        }
    }

    fn solved(&self, value: Value, block: Block) -> Option<Range> {
        let bounds = self.facts(value, block).into_iter().map(|(_, bound)| bound);
        let order = self.unknown(bounds.chain([value]).collect());
        for round in 0.. {
            let grows = |&&value: &&Value| {
                let old = self.known.borrow()[&value];
                let mut new = join(old, self.evaluate(value));
                if new != old
                    && round >= EXACT_ROUNDS
                    && let Some(Range { numbers, .. }) = &mut new
                {
                    *numbers = Interval::up_to(u64::MAX >> (numbers.most | 1).leading_zeros());
                }
                self.known.borrow_mut().insert(value, new);
                new != old
            };
            if order.iter().filter(grows).count() == 0 {
                break;
            }
        }
        self.at(value, block)
    }

    /// The values that the `roots` depend on and that are not yet known, each after its operands.
    fn unknown(&self, roots: Vec<Value>) -> Vec<Value> {
        let (mut order, mut stack) =
            (Vec::new(), Vec::from_iter(roots.into_iter().map(|it| (it, false))));
        while let Some((value, is_finished)) = stack.pop() {
            if is_finished {
                order.push(value);
            } else if !self.known.borrow().contains_key(&value) {
                self.known.borrow_mut().insert(value, None);
                stack.push((value, true));
                for (operand, facts) in self.inputs(value) {
                    stack.extend(
                        facts
                            .into_iter()
                            .map(|(_, bound)| bound)
                            .chain([operand])
                            .map(|it| (it, false)),
                    );
                }
            }
        }
        order
    }

    /// The operands that a value's range follows from, each with what is known of it where it is used.
    fn inputs(&self, value: Value) -> Vec<(Value, Bounds)> {
        use Opcode::*;
        let (opcode, holder) = unchecked(value);
        let operands = match opcode.filter(|_| value.is_instruction()) {
            Some(Phi) => {
                let input = |(operand, from)| {
                    let mut facts = self.facts(operand, from);
                    facts.extend(about(operand, facts_on_edge(from, value.block())));
                    (operand, facts)
                };
                return value.incoming().into_iter().map(input).collect();
            }
            Some(Select) => holder.operands().split_off(1),
            Some(Add | Sub | Mul | Shl | LShr | UDiv | URem | And) => {
                vec![holder.operand(0), holder.operand(1)]
            }
            Some(ZExt | SExt | Trunc | GetElementPtr) => holder.operands(),
            Some(Call) if matches!(value.intrinsic(), Some(Intrinsic::Extreme { .. })) => {
                value.arguments()
            }
            _ => Vec::new(),
        };
        operands.into_iter().map(|operand| (operand, self.facts(operand, holder.block()))).collect()
    }

    /// How `value` is known to compare with others in `block`.
    fn facts(&self, value: Value, block: Block) -> Bounds {
        let find = || {
            let is_later = |it: &Block| !value.is_instruction() || *it != value.block();
            let blocks =
                self.loops.dominators(block).take_while(is_later).filter(|_| !value.is_constant());
            let edges =
                blocks.filter_map(|to| Some(facts_on_edge(self.loops.only_predecessor(to)?, to)));
            about(value, edges.flatten().collect()).collect()
        };
        self.facts.borrow_mut().entry((value, block)).or_insert_with(find).clone()
    }

    fn at(&self, value: Value, block: Block) -> Option<Range> {
        self.filtered(&(value, self.facts(value, block)))
    }

    fn filtered(&self, (value, facts): &(Value, Bounds)) -> Option<Range> {
        let known = self.known.borrow();
        facts.iter().try_fold(known[value]?, |range, &(how, bound)| {
            let bound = known[&bound]?;
            let is_comparable = match value.ty().is_pointer() {
                true => {
                    range.slot.is_some()
                        && range.slot == bound.slot
                        && !bound.may_be_null
                        && !range.may_be_null
                }
                false => value.ty().int_bits() <= Some(64),
            };
            let numbers = match is_comparable {
                true => range.numbers.filter(how, bound.numbers, limit(*value) / 2)?,
                false => range.numbers,
            };
            Some(Range { numbers, ..range })
        })
    }

    fn evaluate(&self, value: Value) -> Option<Range> {
        let number = |numbers| Some(Range { numbers, ..any(value) });
        let inputs = Vec::from_iter(self.inputs(value).iter().map(|input| self.filtered(input)));
        match value.opcode() {
            _ if value.is_undefined() => None,
            _ if value.ty().is_pointer() && value == value.ty().zero() => {
                Some(Range { slot: None, numbers: Interval::exactly(0), may_be_null: true })
            }
            _ if value.ty().int_bits() > Some(64) => Some(any(value)),
            _ if let Some(constant) = value.as_int() => number(Interval::exactly(constant)),
            Some(Opcode::Alloca) => {
                Some(Range { slot: Some(value), numbers: Interval::exactly(0), may_be_null: false })
            }
            Some(Opcode::Phi | Opcode::Select) => inputs.into_iter().fold(None, join),
            _ if inputs.contains(&None) => None,
            Some(Opcode::Call) => match (value.intrinsic(), &inputs[..]) {
                (
                    Some(Intrinsic::Extreme { signed: false, is_least: true }),
                    [Some(a), Some(b)],
                ) => number(Interval::up_to(a.numbers.most.min(b.numbers.most))),
                (_, &[a, b]) => join(a, b),
                _ => number(Interval::up_to(hardware_limit(value).unwrap_or(limit(value)))),
            },
            _ => self.exact(value).or(Some(any(value))),
        }
    }

    /// The range of an operation or a cast, unless it may wrap.
    fn exact(&self, value: Value) -> Option<Range> {
        let inputs = self.inputs(value);
        let ranges: Vec<_> =
            inputs.iter().map(|input| self.filtered(input)).collect::<Option<_>>()?;
        if inputs.iter().map(|it| it.0).chain([value]).any(|it| it.ty().int_bits() > Some(64)) {
            return None;
        }
        let numbers = match (unchecked(value).0?, &ranges[..]) {
            (Opcode::GetElementPtr, [start, index]) if start.slot.is_some() => {
                let size = Interval::exactly(self.context.single_index(value)?.1);
                let half = limit(inputs[1].0) / 2;
                let numbers = start.numbers.apply(
                    Opcode::Add,
                    index.numbers.apply(Opcode::Mul, size, half)?,
                    half,
                )?;
                return Some(Range { numbers, ..*start });
            }
            (Opcode::SExt, [from]) if from.numbers.most > limit(inputs[0].0) / 2 => return None,
            (Opcode::ZExt | Opcode::SExt | Opcode::Trunc, [from]) => from.numbers,
            (opcode, [left, right]) => left.numbers.apply(opcode, right.numbers, limit(value))?,
            _ => return None,
        };
        (numbers.most <= limit(value)).then(|| Range { numbers, ..any(value) })
    }
}

fn limit(value: Value) -> u64 {
    u64::MAX >> 64_u32.saturating_sub(value.ty().int_bits().unwrap_or(64))
}

fn any(value: Value) -> Range {
    Range {
        slot: None,
        numbers: Interval::up_to(limit(value)),
        may_be_null: value.ty().is_pointer(),
    }
}

fn join(a: Option<Range>, b: Option<Range>) -> Option<Range> {
    let (Some(a), Some(b)) = (a, b) else { return a.or(b) };
    let is_null = |it: Range| it.may_be_null && it.slot.is_none() && it.numbers.only() == Some(0);
    let may_be_null = a.may_be_null || b.may_be_null;
    Some(match (a, b) {
        (null, other) | (other, null) if is_null(null) => Range { may_be_null, ..other },
        _ if a.slot == b.slot => Range { numbers: a.numbers.join(b.numbers), may_be_null, ..a },
        _ => Range { slot: None, numbers: Interval::up_to(u64::MAX), may_be_null },
    })
}

/// The greatest value that a GPU operation gives.
fn hardware_limit(call: Value) -> Option<u64> {
    Some(match (operations::of(call)?, operations::position(call)) {
        (_, Some(Position::Lane)) => 31,
        (Op::Ranked32, _) | (_, Some(Position::ThreadIndex(_))) => 1023,
        (Op::BlockSize, _) | (_, Some(Position::BlockShape(_))) => 1024,
        (_, Some(Position::BlockIndex(_) | Position::GridShape(_))) => i32::MAX as u64,
        (Op::Ranked64 | Op::GridSize, _) => 1 << 63,
        _ => return None,
    })
}

/// What holds when a thread goes straight from one block `to` another.
pub(super) fn facts_on_edge(from: Block, to: Block) -> Vec<Fact> {
    let (targets, branch) = (from.successors(), from.terminator());
    let Some(condition) =
        from.condition().filter(|_| targets.iter().filter(|&&it| it == to).count() == 1)
    else {
        return Vec::new();
    };
    if branch.is(Opcode::Switch) {
        let cases = branch.cases().into_iter().filter(|&(_, target)| target == to);
        return cases.map(|(number, _)| (condition, Predicate::Eq, number)).collect();
    }
    let (comparison, holds) = without_not((condition, targets[0] == to));
    let how = comparison.is(Opcode::ICmp).then(|| comparison.predicate());
    let how = how.map(|how| if holds { how } else { negated(how) });
    Vec::from_iter(how.map(|how| (comparison.operand(0), how, comparison.operand(1))))
}

/// The `facts` that compare `value` with something, with `value` on the left.
fn about(value: Value, facts: Vec<Fact>) -> impl Iterator<Item = (Predicate, Value)> {
    facts.into_iter().filter_map(move |(left, how, right)| match value {
        _ if value == left => Some((how, right)),
        _ if value == right => Some((swapped(how), left)),
        _ => None,
    })
}

/// The opcode of `value` and the instruction that holds its operands, as if there were no overflow
/// checks, so that a debug build accepts the same kernels.
pub(super) fn unchecked(value: Value) -> (Option<Opcode>, Value) {
    let checked = value.is(Opcode::ExtractValue).then(|| value.operand(0));
    match (checked, checked.and_then(Value::intrinsic)) {
        (Some(call), Some(Intrinsic::Checked { opcode, .. }))
            if value.ty() == call.operand(0).ty() =>
        {
            (Some(opcode), call)
        }
        _ => (value.opcode(), value),
    }
}
