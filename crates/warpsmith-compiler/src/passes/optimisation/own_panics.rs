//! Without this, each copy of a bounds check in an unrolled loop pays two instructions even when it passes.
//! The copies share one panic, so each first moves its index to where that panic expects it.

use std::collections::HashMap;

use crate::analysis::checks::passing_outcome;
use crate::analysis::loops::Loops;
use crate::llvm::{Builder, Module, Opcode};

/// The most instructions that a panic may have and be copied.
const LARGEST: usize = 12;

pub(crate) fn run(module: &Module) {
    let context = module.context;
    for function in module.definitions().into_iter().filter(|it| it.is_kernel()) {
        let loops = Loops::new(function);
        for panic in function.blocks() {
            let (phis, code) = (panic.phis().len(), panic.instructions());
            if phis == 0 || code.len() > LARGEST || !panic.terminator().is(Opcode::Unreachable) {
                continue;
            }
            let is_hot =
                |&check: &_| passing_outcome(check).is_some() && loops.innermost(check).is_some();
            // The first one keeps the original.
            for check in loops.predecessors(panic).filter(is_hot).skip(1) {
                let (own, mut copies) = (context.block_after(panic), HashMap::new());
                for phi in panic.phis() {
                    let (mine, others): (Vec<_>, Vec<_>) =
                        phi.incoming().into_iter().partition(|it| it.1 == check);
                    copies.insert(context.set_incoming(phi, &others), mine[0].0);
                }
                for &original in &code[phis..] {
                    let copy = Builder::at_end(context, own).copy_of(original);
                    for (operand, index) in original.operands().into_iter().zip(0..) {
                        copy.set_operand(index, copies.get(&operand).copied().unwrap_or(operand));
                    }
                    copies.insert(original, copy);
                }
                check.redirect(panic, own);
            }
        }
    }
}
