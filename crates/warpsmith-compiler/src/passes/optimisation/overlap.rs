//! Without this, `values[i] * x[columns[i]]` waits for memory twice in a row: `ptxas` moves the load
//! of `values[i]` down past the check of `columns[i]`, since a panic has no use for it.
//!
//! So the panic's side gets one: it sleeps for the value's lowest bit, in nanoseconds.

use crate::analysis::checks::passing_outcome;
use crate::llvm::{Builder, Module, Opcode, Value};

const USE: &str = "{ .reg .b32 %bit; and.b32 %bit, $0, 1; nanosleep.u32 %bit; }";

pub(crate) fn run(module: &Module) {
    let (context, word) = (module.context, module.context.int(32));
    for block in module.definitions().into_iter().flat_map(Value::blocks) {
        let Some(passes) = passing_outcome(block) else { continue };
        let panic = block.successors()[usize::from(passes)];
        if panic.as_value().users().len() > 1
            || !block.flag().is_some_and(|flag| waits_for_load(flag, 4))
        {
            continue;
        }
        let is_for_later = |load: &Value| {
            load.is(Opcode::Load) && load.users().iter().all(|user| user.block() != block)
        };
        for load in block.instructions().into_iter().filter(is_for_later) {
            let floats = [(context.f32(), 32), (context.f64(), 64)];
            let float = floats.into_iter().find(|&(ty, _)| ty == load.ty()).map(|(_, bits)| bits);
            let Some(bits) = load.ty().int_bits().or(float) else { continue };
            let builder = Builder::before(context, panic.first_after_phis());
            let resize = if bits > 32 { Opcode::Trunc } else { Opcode::ZExt };
            let low = builder.cast(Opcode::BitCast, load, context.int(bits));
            let low = builder.cast(resize, low, word);
            builder.assembly_with_effects(context.void(), USE, "r", &[low]);
        }
    }
}

/// Whether `value` is computed from a load in its own block.
fn waits_for_load(value: Value, depth: u32) -> bool {
    let is_here = |operand: &Value| operand.is_instruction() && operand.block() == value.block();
    value.is(Opcode::Load)
        || (depth > 0
            && value.is_instruction()
            && !value.is(Opcode::Phi)
            && value.operands().into_iter().filter(is_here).any(|it| waits_for_load(it, depth - 1)))
}
