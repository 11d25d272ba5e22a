//! Without this, float `%` gives wrong values, and converting between floats and 128-bit integers
//! aborts LLVM. `compiler_builtins` does both exactly.

use crate::llvm::{Builder, Intrinsic, Module, Opcode, Value};
use crate::rustc::library::builtins;

pub(crate) fn run(module: &Module) {
    // This would keep the loop that compares two slices from being inlined.
    ["memcmp", "bcmp"]
        .into_iter()
        .filter_map(|name| module.function(name))
        .for_each(|it| it.remove_option("no-builtins"));
    module.instructions().into_iter().for_each(|instruction| widen_half(module, instruction));
    for instruction in module.instructions() {
        let Some((name, operands)) = replacement(module, instruction) else { continue };
        let types: Vec<_> = operands.iter().map(|operand| operand.ty()).collect();
        let function = module.declare(name, instruction.ty().function(&types));
        instruction.replace(Builder::before(module.context, instruction).call(function, &operands));
    }
}

/// Does those operations on an `f16` in `f32`. That rounds only once: a remainder is exact, and so is
/// the conversion of every integer that is not too large for an `f16`.
fn widen_half(module: &Module, old: Value) {
    let context = module.context;
    let (half, single, long) = (context.f16(), context.f32(), context.int(128));
    let (Some(opcode), Some(first)) = (old.opcode(), old.operands().first().copied()) else {
        return;
    };
    if old.ty() != half && first.ty() != half {
        return;
    }
    let builder = Builder::before(context, old);
    let widen = |value| builder.cast(Opcode::FPExt, value, single);
    let narrow = |value| builder.cast(Opcode::FPTrunc, value, half);
    old.replace(match (opcode, old.intrinsic()) {
        (Opcode::FRem, _) => narrow(builder.binary(opcode, widen(first), widen(old.operand(1)))),
        (Opcode::SIToFP | Opcode::UIToFP, _) if first.ty() == long => {
            narrow(builder.cast(opcode, first, single))
        }
        (Opcode::FPToSI | Opcode::FPToUI, _) if old.ty() == long => {
            builder.cast(opcode, widen(first), long)
        }
        (_, Some(Intrinsic::SaturatingCast { signed })) if old.ty() == long => {
            let name = if signed { "llvm.fptosi.sat.i128.f32" } else { "llvm.fptoui.sat.i128.f32" };
            let convert = module.declare(name, long.function(&[single]));
            builder.call(convert, &[widen(first)])
        }
        _ => return,
    });
}

/// The routine that does what `instruction` does, and its arguments.
fn replacement(module: &Module, instruction: Value) -> Option<(&'static str, Vec<Value>)> {
    let (context, long) = (module.context, module.context.int(128));
    let (result, first) = (instruction.ty(), || instruction.operand(0));
    let saturates = |signed| instruction.calls(Intrinsic::SaturatingCast { signed });
    let (routines, float) = match instruction.opcode()? {
        Opcode::FRem => (builtins::REMAINDER, result),
        Opcode::SIToFP if first().ty() == long => (builtins::FROM_I128, result),
        Opcode::UIToFP if first().ty() == long => (builtins::FROM_U128, result),
        _ if result != long => return None,
        opcode if opcode == Opcode::FPToSI || saturates(true) => (builtins::TO_I128, first().ty()),
        opcode if opcode == Opcode::FPToUI || saturates(false) => (builtins::TO_U128, first().ty()),
        _ => return None,
    };
    let width = [context.f32(), context.f64()].iter().position(|&ty| ty == float)?;
    let arguments =
        if instruction.is(Opcode::FRem) { instruction.operands() } else { vec![first()] };
    Some((routines[width], arguments))
}
