//! Finds the numbers and conditions that show where a shared array or a stack slot lies.
//!
//! Every thread names such memory by the same variable, so a pointer to it counts as uniform, and
//! what is read through it can be. Its address as a number is not uniform. Each block of a cluster
//! has its shared memory at another address. And the optimiser may copy a call into both arms of a
//! branch before it inlines it, which gives each arm stack slots of its own.

use std::collections::{HashMap, HashSet};

use super::dataflow::Level;
use super::pointers::{offset_from, origins};
use crate::llvm::{Module, Opcode, Predicate, Value};
use crate::markers::{READ_PHASE, SCRATCH, WRITE_PHASE};
use crate::passes::shared;

/// The values in a flattened kernel that depend on an address, and how much each varies for that.
pub(super) fn exposed(module: &Module, kernel: Value) -> HashMap<Value, Level> {
    let instructions = kernel.instructions();
    let slots = instructions.iter().copied().filter(|slot| slot.is(Opcode::LLVMAlloca));
    let mut on_stack = derived(slots.collect(), &[]);
    // A pointer that is read from any other writable memory varies anyway.
    let reloaded: Vec<_> = (instructions.iter().copied())
        .filter(|load| load.is(Opcode::LLVMLoad) && on_stack.contains(&load.operand(0)))
        .filter(|load| load.ty().is_pointer())
        .collect();
    on_stack = derived(on_stack.into_iter().collect(), &reloaded);
    let arrays = module.variables().into_iter().chain(instructions).filter(|&it| is_shared(it));
    let in_shared = derived(arrays.collect(), &reloaded);

    let mut levels = HashMap::new();
    for (pointers, level) in [(in_shared, Level::Block), (on_stack, Level::Thread)] {
        let users = pointers.into_iter().flat_map(Value::users);
        let mut stack: Vec<_> = users.filter(|&user| shows_address(user)).collect();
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
    match origin.callee() {
        Some(marker) => [SCRATCH, READ_PHASE, WRITE_PHASE].contains(&marker.name().as_str()),
        None => shared::is_array(origin),
    }
}

/// The `pointers`, and the values that may hold an offset from one of them. Once one is stored,
/// that includes all the `reloaded` pointers.
fn derived(mut pointers: Vec<Value>, mut reloaded: &[Value]) -> HashSet<Value> {
    let mut found = HashSet::new();
    while let Some(pointer) = pointers.pop() {
        if !found.insert(pointer) {
            continue;
        }
        for user in pointer.users() {
            match user.opcode() {
                Some(Opcode::LLVMStore) if user.operand(0) == pointer => {
                    pointers.extend(std::mem::take(&mut reloaded));
                }
                Some(Opcode::LLVMLoad | Opcode::LLVMStore) => {}
                _ if user.ty().is_pointer() || user.ty().is_aggregate() => pointers.push(user),
                _ => {}
            }
        }
    }
    found
}

/// Whether a user of a pointer gives a result that changes when the memory moves.
fn shows_address(user: Value) -> bool {
    match user.opcode() {
        Some(Opcode::LLVMPtrToInt) => true,
        Some(Opcode::LLVMICmp) => {
            let sides = [0, 1].map(|side| user.operand(side));
            let is_slot_or_null = |it: Value| it.is(Opcode::LLVMAlloca) || it == it.ty().zero();
            let tests_identity =
                matches!(user.predicate(), Predicate::LLVMIntEQ | Predicate::LLVMIntNE)
                    && (sides.contains(&sides[0].ty().zero())
                        || sides.into_iter().flat_map(origins).all(is_slot_or_null));
            !tests_identity && !move_together(sides)
        }
        _ => false,
    }
}

/// The two pointers, if `instruction` subtracts one address from another and the result stays the
/// same when their memory moves. An iterator finds its length so.
pub(super) fn distance_between(instruction: Value) -> Option<[Value; 2]> {
    let is_address = |side: &Value| side.is(Opcode::LLVMPtrToInt);
    let is_distance =
        instruction.is(Opcode::LLVMSub) && instruction.operands().iter().all(is_address);
    let pointers = is_distance.then(|| [0, 1].map(|side| instruction.operand(side).operand(0)))?;
    move_together(pointers).then_some(pointers)
}

/// Whether two pointers are the same distance apart wherever their memory lies.
fn move_together([left, right]: [Value; 2]) -> bool {
    let all: HashSet<_> = [left, right].into_iter().flat_map(origins).collect();
    all.len() == 1
        || all.into_iter().all(is_shared)
        || offset_from(left, without_offsets(right))
        || offset_from(right, without_offsets(left))
}

fn without_offsets(mut pointer: Value) -> Value {
    while pointer.is(Opcode::LLVMGetElementPtr) {
        pointer = pointer.operand(0);
    }
    pointer
}
