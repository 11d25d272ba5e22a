//! Without this, LLVM takes a function with a barrier in it for ordinary code: it copies the call
//! into both arms of a branch, and trusts `noalias` to delete a write that another thread reads.

use warpsmith_abi::operations::Memory;

use crate::analysis::calls::CallGraph;
use crate::analysis::effects::{self, Effect};
use crate::llvm::{Module, Opcode, Place, Value};
use crate::operations;

pub(crate) fn run(module: &Module) {
    let synchronising = CallGraph::new(module).reaching(synchronises);
    for call in module.instructions().into_iter().filter(|instruction| instruction.is(Opcode::Call))
    {
        let through_callee = call.callee().is_some_and(|callee| synchronising.contains(&callee));
        if through_callee
            || call.is_indirect_call()
            || effects::of(call).is_some_and(Effect::is_convergent)
        {
            mark(call, call.arguments().len());
        }
    }
    for &function in &synchronising {
        // What the host passes to a kernel is read-only or exclusive for the whole launch.
        mark(function, if function.is_kernel() { 0 } else { function.params().len() });
    }
}

/// Whether another thread's accesses may be ordered with this one's through `instruction`.
fn synchronises(instruction: Value) -> bool {
    let touches_memory = match operations::of(instruction) {
        Some(op) => op.row().memory != Memory::Untouched,
        None => instruction.assembly().is_some() || instruction.is(Opcode::Fence),
    };
    touches_memory || effects::of(instruction).is_some()
}

fn mark(function_or_call: Value, params: usize) {
    function_or_call.add_attribute(Place::Function, "convergent");
    for index in 0..params {
        function_or_call.remove_attribute(Place::Param(index), "noalias");
    }
}
