//! Without this, a grid-stride loop pays for strength reduction before its first element: 64-bit
//! multiplications that set up a counter for each address. Most threads go round only once.
//!
//! Passing the counter through assembly, once the optimiser is done, hides it from that step.

use warpsmith_abi::operations::Position;

use crate::llvm::{Builder, Module, Opcode, Value};
use crate::operations;

pub(crate) fn run(module: &Module) {
    let counters = module
        .instructions()
        .into_iter()
        .filter(|phi| phi.is(Opcode::Phi) && phi.ty() == module.context.int(64));
    for counter in counters {
        for next in counter.operands().into_iter().filter(|next| next.is_instruction()) {
            let operands = next.operands();
            if next.is(Opcode::Add)
                && operands.contains(&counter)
                && operands.into_iter().any(|step| spans_grid(step, 6))
            {
                let hidden = Builder::after(module.context, next).assembly(
                    next.ty(),
                    "mov.b64 $0, $1;",
                    "=l,l",
                    &[next],
                );
                next.replace_uses(hidden);
                hidden.set_operand(0, next);
            }
        }
    }
}

/// Whether `value` is a multiple of one of the grid's extents.
fn spans_grid(value: Value, depth: u32) -> bool {
    match value.opcode() {
        Some(Opcode::Call) => matches!(operations::position(value), Some(Position::GridShape(_))),
        Some(Opcode::Mul | Opcode::Shl | Opcode::ZExt | Opcode::Phi) if depth > 0 => {
            value.operands().into_iter().any(|operand| spans_grid(operand, depth - 1))
        }
        _ => false,
    }
}
