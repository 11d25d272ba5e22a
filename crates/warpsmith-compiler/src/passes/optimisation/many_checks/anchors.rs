//! Without this, LLVM's back end takes time as the square of the number of checks: it moves each value
//! that a panic does not need down past one check at a time, as far as the value's first use.
//!
//! In a function with very many checks, assembly with no text uses such values where they are computed.

use crate::analysis::checks::passing_outcome;
use crate::llvm::{Block, Builder, Context, Module, Opcode, Type, Value};

/// The most checks that a function may have and be left alone.
const MOST_CHECKS: usize = 512;

pub(crate) fn run(module: &Module) {
    let context = module.context;
    for function in module.definitions() {
        let mut checks = function.blocks();
        checks.retain(|&block| passing_outcome(block).is_some());
        if checks.len() <= MOST_CHECKS {
            continue;
        }
        for block in checks {
            let builder = Builder::before(context, block.terminator());
            for value in block.instructions().into_iter().filter(|&it| would_move(it, block)) {
                if let Some(constraint) = constraint(context, value.ty()) {
                    builder.assembly_with_effects(context.void(), "", constraint, &[value]);
                }
            }
        }
    }
}

fn would_move(value: Value, block: Block) -> bool {
    let users = value.users();
    !value.is(Opcode::Phi)
        && !value.is(Opcode::Alloca)
        && !users.is_empty()
        && users.iter().all(|user| user.block() != block)
}

/// The kind of register that holds a value of this type.
fn constraint(context: Context, ty: Type) -> Option<&'static str> {
    match ty.int_bits() {
        Some(16) => Some("h"),
        Some(32) => Some("r"),
        Some(64) => Some("l"),
        _ if ty == context.f32() => Some("f"),
        _ if ty == context.f64() => Some("d"),
        _ => None,
    }
}
