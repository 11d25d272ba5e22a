//! Without this, float `%` gives wrong values, and converting between floats and 128-bit integers
//! aborts LLVM. `compiler_builtins` does both exactly.

use crate::llvm::{Builder, Intrinsic, Module, Opcode, Value};

pub(crate) fn run(module: &Module) {
    module.instructions().into_iter().for_each(|instruction| widen_half(module, instruction));
    for instruction in module.instructions() {
        let Some((name, operands)) = replacement(module, instruction) else { continue };
        let types: Vec<_> = operands.iter().map(|operand| operand.ty()).collect();
        let function = module.declare(&name, instruction.ty().function(&types));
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

fn replacement(module: &Module, instruction: Value) -> Option<(String, Vec<Value>)> {
    let context = module.context;
    let by_width = |value: Value, single: &'static str, double: &'static str| {
        [(context.f32(), single), (context.f64(), double)]
            .into_iter()
            .find(|(ty, _)| *ty == value.ty())
            .map(|(_, name)| name)
    };
    let opcode = instruction.opcode()?;
    let name = match opcode {
        Opcode::FRem => {
            return Some((
                by_width(instruction, "fmodf", "fmod")?.to_owned(),
                instruction.operands(),
            ));
        }
        Opcode::SIToFP | Opcode::UIToFP if instruction.operand(0).ty() == context.int(128) => {
            let sign = if opcode == Opcode::UIToFP { "un" } else { "" };
            format!("__float{sign}ti{}", by_width(instruction, "sf", "df")?)
        }
        Opcode::FPToSI | Opcode::FPToUI | Opcode::Call if instruction.ty() == context.int(128) => {
            // These functions saturate, as `as` does.
            let sign = match (opcode, instruction.intrinsic()) {
                (Opcode::FPToUI, _) | (_, Some(Intrinsic::SaturatingCast { signed: false })) => {
                    "uns"
                }
                (Opcode::FPToSI, _) | (_, Some(Intrinsic::SaturatingCast { signed: true })) => "",
                _ => return None,
            };
            format!("__fix{sign}{}ti", by_width(instruction.operand(0), "sf", "df")?)
        }
        _ => return None,
    };
    Some((name, vec![instruction.operand(0)]))
}
