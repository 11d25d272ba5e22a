//! Without this, starting a phase on each of two shared arrays would cost two barriers, and so would
//! a block's reduction, where CUDA C has one.

use std::collections::HashSet;

use warpsmith_abi::operations::{Memory, Op};
use warpsmith_manifest::record;

use crate::analysis::calls::reachable;
use crate::analysis::loops::Loops;
use crate::analysis::pointers::origins;
use crate::kernel::Kernel;
use crate::llvm::{Block, Intrinsic, Module, Opcode, Place, Value};
use crate::operations;
use crate::passes::lowering::panics;

/// Deletes each barrier that has no access to memory to order: none since the barrier before it, or
/// since the kernel's start.
///
/// That includes the accesses of a thread that turns off to panic or to loop for ever. The other threads
/// then wait at the next barrier for ever, and so cannot overwrite what that thread reads.
pub(crate) fn merge(module: &Module, kernels: &[&Kernel]) {
    let Some(barrier) = module.function_for(Op::Barrier) else { return };
    // Barriers in different basic blocks are merged only in a safe kernel's own body, where all
    // threads are known to pass the same ones.
    let safe = kernels.iter().filter(|kernel| !kernel.is_unsafe);
    let safe: HashSet<_> = safe.map(|kernel| kernel.function(module)).collect();
    for function in module.definitions() {
        let pending = safe.contains(&function).then(|| entered_after_access(function, barrier));
        for block in function.blocks() {
            let mut is_pending = pending.as_ref().is_none_or(|pending| pending.contains(&block));
            for instruction in block.instructions() {
                if instruction.callee() != Some(barrier) {
                    is_pending |= may_conflict(instruction);
                } else if !std::mem::take(&mut is_pending) {
                    instruction.erase();
                }
            }
        }
    }
}

/// The blocks that a thread can enter with an access that no barrier has followed.
fn entered_after_access(function: Value, barrier: Value) -> HashSet<Block> {
    let (mut found, mut stack) = (HashSet::new(), function.blocks());
    let dead_ends = dead_ends_with_access(function, barrier);
    while let Some(block) = stack.pop() {
        let is_barrier = |instruction: Value| instruction.callee() == Some(barrier);
        let mut backwards = block.instructions().into_iter().rev();
        let last =
            backwards.find(|&instruction| is_barrier(instruction) || may_conflict(instruction));
        if last.map_or(found.contains(&block), |last| !is_barrier(last))
            || block.successors().iter().any(|next| dead_ends.contains(next))
        {
            stack.extend(block.successors().into_iter().filter(|&next| found.insert(next)));
        }
    }
    found
}

/// The blocks that lead to an access, and from which no thread returns or comes to a barrier.
fn dead_ends_with_access(function: Value, barrier: Value) -> HashSet<Block> {
    let loops = Loops::new(function);
    let leading_to = |test: &dyn Fn(Value) -> bool| {
        let (mut found, mut stack) = (HashSet::new(), function.blocks());
        stack.retain(|block| block.instructions().into_iter().any(test));
        while let Some(block) = stack.pop() {
            if found.insert(block) {
                stack.extend(loops.predecessors(block));
            }
        }
        found
    };
    let going_on = leading_to(&|it| it.is(Opcode::Ret) || it.callee() == Some(barrier));
    &leading_to(&|it| may_conflict(it) && !only_reports_panic(it)) - &going_on
}

/// Whether `call` records a panic whose operands are all numbers and constant strings.
fn only_reports_panic(call: Value) -> bool {
    call.callee().is_some_and(|callee| {
        let is_fixed = |origin: Value| origin.is_variable() && origin.is_read_only();
        let mut pointers = call.arguments().into_iter().filter(|it| it.ty().is_pointer());
        pointers.all(|pointer| origins(pointer).into_iter().all(is_fixed))
            // LLVM moves an argument that is always the same into the function.
            && !reachable(callee).into_iter().any(is_users_variable)
            && (panics::message_of(callee).is_some() || forwards_panic(callee))
    })
}

/// Whether `symbol` is a variable that a kernel can write, other than the panic record's own.
fn is_users_variable(symbol: Value) -> bool {
    symbol.is_variable()
        && !symbol.is_read_only()
        && ![record::ADDRESS_SYMBOL, record::LOCK_SYMBOL].contains(&symbol.name().as_str())
}

/// Whether `function` does nothing but record a panic with its own arguments, as `core`'s do.
fn forwards_panic(function: Value) -> bool {
    let is_harmless = |instruction: Value| match instruction.callee() {
        Some(callee) if panics::message_of(callee).is_some() => {
            let mut pointers =
                instruction.arguments().into_iter().filter(|it| it.ty().is_pointer());
            pointers.all(|it| it.is_param() || (it.is_variable() && it.is_read_only()))
        }
        _ => !may_conflict(instruction),
    };
    !function.is_declaration() && function.instructions().into_iter().all(is_harmless)
}

/// Whether an instruction may access memory that some thread writes.
fn may_conflict(instruction: Value) -> bool {
    use Opcode::{AtomicCmpXchg, AtomicRMW, Call, Fence, Load, Store};
    let function = instruction.function();
    let is_input = |origin: Value| {
        function.is_kernel()
            && ["readonly", "noalias"].iter().all(|name| function.has_param_attribute(origin, name))
    };
    let is_pure = |callee: Value| {
        callee.is_intrinsic() && callee.has_attribute(Place::Function, "speculatable")
    };
    match instruction.opcode() {
        Some(Call) => match operations::of(instruction) {
            Some(op) => op.row().memory != Memory::Untouched,
            None => {
                !instruction.calls(Intrinsic::Assume) && !instruction.callee().is_some_and(is_pure)
            }
        },
        Some(Load) => !origins(instruction.operand(0)).into_iter().all(is_input),
        Some(Store | AtomicRMW | AtomicCmpXchg | Fence) => true,
        _ => false,
    }
}
