//! Finds the numbers and conditions that show where a shared array or a stack slot lies.
//!
//! Every thread names such memory by the same variable, so a pointer to it counts as uniform, and
//! what is read through it can be. Its address as a number is not uniform. Each block of a cluster
//! has its shared memory at another address. And the optimiser may copy a call into both arms of a
//! branch before it inlines it, which gives each arm stack slots of its own.

use std::collections::{HashMap, HashSet};

use warpsmith_abi::operations::Op;

use super::dataflow::Level;
use super::pointers::origins;
use crate::llvm::{Module, Opcode, Predicate, Value};
use crate::{operations, shared_arrays};

/// How many phis and selects deep to compare two pointers.
const MOST_CHOICES: usize = 6;

/// The values in a segment of a kernel that depend on an address, and how much each varies for that.
pub(super) fn exposed(module: &Module, segment: Value) -> HashMap<Value, Level> {
    let instructions = segment.instructions();
    // A caller may pass the address of one of its own slots, which may hold that of another.
    let mut passed = if segment.is_kernel() { Vec::new() } else { segment.params() };
    passed.retain(|param| param.ty().is_pointer() || param.ty().is_aggregate());
    let slots = instructions.iter().copied().filter(|slot| slot.is(Opcode::Alloca));
    let mut on_stack = derived(slots.chain(passed).collect(), &[]);
    // A pointer that is read from any other writable memory varies anyway.
    let reloaded: Vec<_> = (instructions.iter().copied())
        .filter(|load| load.is(Opcode::Load) && on_stack.contains(&load.operand(0)))
        .filter(|load| load.ty().is_pointer())
        .collect();
    on_stack.extend(reloaded.iter().filter(|_| !segment.is_kernel()));
    on_stack = derived(on_stack.into_iter().collect(), &reloaded);
    let arrays = module.variables().into_iter().chain(instructions).filter(|&it| is_shared(it));
    let in_shared = derived(arrays.collect(), &reloaded);

    let mut levels = HashMap::new();
    for (pointers, level) in [(in_shared, Level::Block), (on_stack, Level::Thread)] {
        let offsets = pointers.iter().copied().filter(|it| it.is(Opcode::GetElementPtr));
        let moved = derived(offsets.collect(), &reloaded);
        let users = pointers.into_iter().flat_map(Value::users);
        let mut stack: Vec<_> = users.filter(|&user| shows_address(user, &moved)).collect();
        while let Some(value) = stack.pop() {
            // The data flow follows instructions, but does not look inside constant expressions.
            if levels.insert(value, level) != Some(level) && value.is_constant() {
                stack.extend(value.users().into_iter().filter(|user| user.is_constant()));
            }
        }
    }
    levels
}

/// Whether `origin` is the start of some shared memory.
fn is_shared(origin: Value) -> bool {
    matches!(operations::of(origin), Some(Op::Scratch | Op::ReadPhase | Op::WritePhase))
        || shared_arrays::is_array(origin)
}

/// The `pointers`, and the values that may hold an offset from one of them.
///
/// Memory is not followed. If one of them is stored, as in `let lists = [a, b]`, then every pointer
/// in `reloaded`, such as `lists[i]`, may be that one.
fn derived(mut pointers: Vec<Value>, mut reloaded: &[Value]) -> HashSet<Value> {
    let mut found = HashSet::new();
    while let Some(pointer) = pointers.pop() {
        if !found.insert(pointer) {
            continue;
        }
        for user in pointer.users() {
            match user.opcode() {
                Some(Opcode::Store) if user.operand(0) == pointer => {
                    pointers.extend(std::mem::take(&mut reloaded));
                }
                Some(Opcode::Load | Opcode::Store) => {}
                _ if user.ty().is_pointer() || user.ty().is_aggregate() => pointers.push(user),
                _ => {}
            }
        }
    }
    found
}

/// Whether a user of a pointer gives a result that can change when the memory moves. The pointers in
/// `moved` may have an offset, and the others are the start of a variable.
fn shows_address(user: Value, moved: &HashSet<Value>) -> bool {
    match user.opcode() {
        Some(Opcode::PtrToInt | Opcode::PtrToAddr) => true,
        // An offset that may leave its variable, as `wrapping_add` makes, can land on null or on
        // another variable. Taking it to vary lets the tests for equality below be exempt.
        Some(Opcode::GetElementPtr) => !user.stays_in_bounds(),
        Some(Opcode::ICmp) => {
            let sides = [0, 1].map(|side| user.operand(side));
            // No variable starts at null or at another's start, but one may start at another's end.
            let is_identity = is_equality(user)
                && (sides.contains(&sides[0].ty().zero())
                    || (sides.into_iter().flat_map(origins).all(is_variable)
                        && !sides.iter().any(|side| moved.contains(side))));
            !is_identity && !move_together(sides)
        }
        _ => false,
    }
}

fn is_equality(comparison: Value) -> bool {
    comparison.is(Opcode::ICmp) && matches!(comparison.predicate(), Predicate::Eq | Predicate::Ne)
}

/// Whether `origin` is the start of a stack slot, a shared array or a static.
fn is_variable(origin: Value) -> bool {
    origin.is(Opcode::Alloca) || origin.is_variable() || is_shared(origin)
}

/// If `instruction` takes addresses as numbers, and yet gives the same result wherever their memory
/// lies, the pointers that decide its result. An iterator subtracts its ends to find its length, and
/// rustc tells `Some(&x)` from `None` by comparing the address with 0.
pub(super) fn cancelled_in(instruction: Value) -> Option<Vec<Value>> {
    let pointer = |side: Value| side.is(Opcode::PtrToInt).then(|| side.operand(0));
    let [left, right] = instruction.operands()[..] else { return None };
    if is_equality(instruction) && right.as_int() == Some(0) && left.ty().int_bits() == Some(64) {
        return Some(vec![pointer(left)?]);
    }
    let ends = [pointer(left)?, pointer(right)?];
    (instruction.is(Opcode::Sub) && move_together(ends)).then(|| ends.to_vec())
}

/// Whether two pointers are the same distance apart wherever their memory lies.
fn move_together([left, right]: [Value; 2]) -> bool {
    let all: HashSet<_> = [left, right].into_iter().flat_map(origins).collect();
    all.len() == 1
        || all.into_iter().all(is_shared)
        || in_one_object([left, right], &mut Vec::new())
}

/// Whether two pointers are offsets into one object, whichever that is, as the ends of
/// `if c { a.iter() } else { b.iter() }` are. `assumed` holds the pairs that led to this one.
fn in_one_object(pair: [Value; 2], assumed: &mut Vec<[Value; 2]>) -> bool {
    let pair @ [left, right] = pair.map(without_offsets);
    if left == right || assumed.contains(&pair) {
        return true;
    }
    if assumed.len() == MOST_CHOICES {
        return false;
    }
    assumed.push(pair);
    let (lefts, rights) = (choices(left), choices(right));
    let mut all = |pairs: Vec<[Value; 2]>| {
        !pairs.is_empty() && pairs.into_iter().all(|pair| in_one_object(pair, assumed))
    };
    // Two phis of one block, or two selects on one condition, choose alike.
    let alike = lefts.iter().map(|&(left, cause)| {
        rights.iter().find(|other| other.1 == cause).map(|&(right, _)| [left, right])
    });
    let found = all(alike.collect::<Option<_>>().unwrap_or_default())
        || all(lefts.iter().map(|&(left, _)| [left, right]).collect())
        || all(rights.iter().map(|&(right, _)| [left, right]).collect());
    assumed.pop();
    found
}

/// What a phi or select may choose, each with what makes it do so: an edge, or a condition's value.
fn choices(pointer: Value) -> Vec<(Value, [Value; 2])> {
    match pointer.opcode() {
        Some(Opcode::Phi) => (pointer.incoming().into_iter())
            .map(|(value, from)| (value, [from.as_value(), pointer.block().as_value()]))
            .collect(),
        Some(Opcode::Select) => {
            let condition = pointer.operand(0);
            let choice = |index, truth| {
                (pointer.operand(index), [condition, condition.ty().constant(truth)])
            };
            vec![choice(1, 1), choice(2, 0)]
        }
        _ => Vec::new(),
    }
}

fn without_offsets(mut pointer: Value) -> Value {
    while pointer.is(Opcode::GetElementPtr) {
        pointer = pointer.operand(0);
    }
    pointer
}
