//! Without this, an atomic addition whose result nobody reads still has the memory send that result back.
//! `ptxas` drops it only in a module with no fence, and the code that records a panic has some.

use warpsmith_abi::operations::Op;

use crate::analysis::checks::panics;
use crate::llvm::{Builder, Module, Opcode, Value};
use crate::operations;

pub(crate) fn run(module: &Module) {
    for kernel in module.definitions().into_iter().filter(|it| it.is_kernel()) {
        let blocks = kernel.blocks().into_iter().filter(|&block| !panics(block));
        let code: Vec<_> = blocks.flat_map(|block| block.instructions()).collect();
        // A fence can acquire through an `atom` before it, but not through a `red`, which reads nothing.
        if code.iter().any(|&it| may_fence(it)) {
            continue;
        }
        for call in code.into_iter().filter(|&it| {
            matches!(operations::of(it), Some(Op::AtomicUpdate | Op::AtomicAddHalves))
                && it.users().is_empty()
        }) {
            let text = call.assembly().unwrap_or_default();
            if let Some(rest) =
                text.strip_prefix("atom.relaxed.").filter(|it| !it.contains(".exch."))
            {
                let text = format!("red.relaxed.{}", rest.replace("${0}, ", ""));
                call.replace(Builder::before(module.context, call).edited_assembly(
                    call,
                    &text,
                    &call.arguments(),
                ));
            }
        }
    }
}

fn may_fence(instruction: Value) -> bool {
    match operations::of(instruction) {
        Some(_) => instruction
            .assembly()
            .is_some_and(|it| it.contains("fence") || it.contains("acq") || it.contains("membar")),
        None if instruction.is(Opcode::Call) => {
            instruction.intrinsic().is_none() || operations::is_unknown(instruction)
        }
        None => instruction.is(Opcode::Fence),
    }
}
