//! Without this, the runtime would not know which launches to refuse, to order, or to give a larger
//! stack.

use warpsmith_abi::DRIVER_FUNCTIONS;
use warpsmith_abi::operations::Op;

use crate::analysis::calls::{CallGraph, code, reachable};
use crate::llvm::{Module, Opcode, Value};
use crate::passes::{Inputs, Results};

/// Stack for what the frames' variables do not show: saved registers, spills and recursion.
const STACK_ALLOWANCE: u64 = 8 << 10;

/// Finds the needs that markers show.
pub(crate) fn of_launch(module: &Module, inputs: Inputs<'_>, results: &mut Results) {
    for kernel in inputs.kernels {
        let findings = results.of(kernel);
        let reached = reachable(kernel.function(module));
        let calls =
            |op| module.function_for(op).is_some_and(|function| reached.contains(&function));
        findings.whole_warps |= calls(Op::WholeWarps);
        findings.cooperative = calls(Op::GridCounter);
    }
}

/// Finds the needs of the code that is left.
pub(crate) fn of_code(module: &Module, inputs: Inputs<'_>, results: &mut Results) {
    let (recursive, statics) = (CallGraph::new(module).recursive(), inputs.statics);
    for kernel in inputs.kernels {
        let findings = results.of(kernel);
        let reached = reachable(kernel.function(module));
        let reaches =
            |symbol: Option<Value>| symbol.is_some_and(|symbol| reached.contains(&symbol));
        findings.prints = reaches(module.function(DRIVER_FUNCTIONS[0]));
        findings.statics = (0..statics.len())
            .filter(|&index| reaches(module.variable(&statics[index].symbol)))
            .collect();

        // The driver sizes the stack itself when it can see the whole call tree.
        if code(kernel.function(module)).any(Value::is_indirect_call)
            || reached.iter().any(|symbol| recursive.contains(symbol))
        {
            let slots =
                code(kernel.function(module)).filter(|instruction| instruction.is(Opcode::Alloca));
            let variables: u64 =
                slots.map(|slot| module.context.size_of(slot.allocated_type())).sum();
            let bound = u32::try_from((variables + STACK_ALLOWANCE).next_multiple_of(1024))
                .unwrap_or(u32::MAX);
            findings.stack_bytes = bound;
            // `ptxas` gives such a kernel the registers of the hungriest function that it might
            // call, so that one `println!` could limit its blocks to 256 threads.
            if kernel.block.is_none() && kernel.max_threads.is_none() {
                kernel.function(module).set_option("nvvm.maxntid", "1024");
            }
        }
    }
}
