//! Without this, a shared array is zeroed even where the block writes all of it before any thread reads it.
//! That costs the stores, and a barrier after them.
//!
//! Each thread is followed to the last barrier that comes before every read. If the stores that the threads
//! are sure to make on the way cover the array, no thread can see its zeros.

mod threads;

use std::collections::HashSet;

use warpsmith_abi::Class;
use warpsmith_abi::operations::Op;

use self::threads::Threads;
use crate::analysis::loops::Loops;
use crate::kernel::{Input, Kernel};
use crate::llvm::{Intrinsic, Module, Opcode, Value};
use crate::{operations, shared_arrays};

/// The kernel is safe, so all threads of a block pass the same barriers, and touch no shared array before
/// the first of them except to zero it.
pub(crate) fn run(module: &Module, kernel: &Kernel) {
    let (function, barriers) = (kernel.function(module), module.calls_of(Op::Barrier));
    let (Some(block), true) = (kernel.block, barriers.iter().all(|it| it.function() == function))
    else {
        return;
    };
    let loops = Loops::new(function);
    let precedes = |first: Value, later: Value| match first.block() == later.block() {
        true => {
            first.block().instructions().into_iter().find(|it| [first, later].contains(it))
                == Some(first)
        }
        false => loops.dominates(first.block(), later.block()),
    };
    let (mut later, mut stack) =
        (HashSet::new(), Vec::from_iter(barriers.iter().map(|it| it.block())));
    while let Some(block) = stack.pop() {
        stack.extend(block.successors().into_iter().filter(|&next| later.insert(next)));
    }
    let follows_barrier = |it: Value| {
        later.contains(&it.block()) || barriers.iter().any(|&barrier| precedes(barrier, it))
    };
    for array in module.variables() {
        let is_own = |it: &&Input| {
            it.part.class == Class::StaticShared
                && shared_arrays::static_name(array).as_ref() == Some(&it.name)
        };
        let [input] = kernel.inputs.iter().filter(is_own).collect::<Vec<_>>()[..] else { continue };
        let (writes, reads) = uses(array);
        if writes.iter().chain(&reads).any(|it| it.function() != function) {
            continue;
        }
        let (writes, zeroings): (Vec<_>, Vec<_>) =
            writes.into_iter().partition(|&it| follows_barrier(it));
        let before_reads = barriers
            .iter()
            .copied()
            .filter(|&barrier| reads.iter().all(|&it| precedes(barrier, it)));
        let Some(last) = before_reads.reduce(|a, b| if precedes(a, b) { b } else { a }) else {
            continue;
        };
        let is_zeroing =
            |it: &Value| it.is(Opcode::Store) && it.operand(0) == it.operand(0).ty().zero();
        let mut is_written = vec![false; input.part.size];
        Threads::new(module.context, &loops, array, &writes, last)
            .mark_writes(block, &mut is_written);
        if zeroings.iter().all(is_zeroing) && is_written.iter().all(|&it| it) {
            zeroings.into_iter().for_each(Value::erase);
        }
    }
}

/// The instructions that only write through a pointer into `array`, and those that may read.
fn uses(array: Value) -> (Vec<Value>, Vec<Value>) {
    let (mut writes, mut reads, mut seen, mut stack) =
        (Vec::new(), Vec::new(), HashSet::new(), vec![array]);
    while let Some(pointer) = stack.pop() {
        for user in pointer.users() {
            match user.opcode() {
                Some(Opcode::GetElementPtr | Opcode::Phi | Opcode::Select) => {
                    stack.extend(seen.insert(user).then_some(user))
                }
                Some(Opcode::ICmp) if user.is_instruction() => {}
                _ if user.calls(Intrinsic::Assume) => {}
                _ if stored(user).is_some_and(|(value, _)| value != pointer) => {
                    writes.extend(seen.insert(user).then_some(user))
                }
                _ if user.is_instruction() => reads.push(user),
                _ => stack.extend(seen.insert(user).then_some(user)),
            }
        }
    }
    (writes, reads)
}

/// The value and the address of a store, which may be to a cell.
fn stored(instruction: Value) -> Option<(Value, Value)> {
    match instruction.is(Opcode::Store) {
        true => Some((instruction.operand(0), instruction.operand(1))),
        false => operations::is(instruction, Op::CellStore)
            .then(|| (instruction.operand(1), instruction.operand(0))),
    }
}
