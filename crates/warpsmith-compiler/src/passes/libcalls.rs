//! Without this, float `%` gives wrong values, and converting between floats and 128-bit integers
//! aborts LLVM. `compiler_builtins` does both exactly.

use crate::llvm::{Builder, Module, Opcode, Value};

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
    let widen = |value| builder.cast(Opcode::LLVMFPExt, value, single);
    let narrow = |value| builder.cast(Opcode::LLVMFPTrunc, value, half);
    let saturating = old.callee().map(Value::name).filter(|name| name.starts_with("llvm.fpto"));
    old.replace(match (opcode, saturating) {
        (Opcode::LLVMFRem, _) => {
            narrow(builder.binary(opcode, widen(first), widen(old.operand(1))))
        }
        (Opcode::LLVMSIToFP | Opcode::LLVMUIToFP, _) if first.ty() == long => {
            narrow(builder.cast(opcode, first, single))
        }
        (Opcode::LLVMFPToSI | Opcode::LLVMFPToUI, _) if old.ty() == long => {
            builder.cast(opcode, widen(first), long)
        }
        (_, Some(name)) if old.ty() == long => {
            let convert = module.declare(&name.replace(".f16", ".f32"), long.function(&[single]));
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
        Opcode::LLVMFRem => {
            return Some((
                by_width(instruction, "fmodf", "fmod")?.to_owned(),
                instruction.operands(),
            ));
        }
        Opcode::LLVMSIToFP | Opcode::LLVMUIToFP
            if instruction.operand(0).ty() == context.int(128) =>
        {
            let sign = if opcode == Opcode::LLVMUIToFP { "un" } else { "" };
            format!("__float{sign}ti{}", by_width(instruction, "sf", "df")?)
        }
        Opcode::LLVMFPToSI | Opcode::LLVMFPToUI | Opcode::LLVMCall
            if instruction.ty() == context.int(128) =>
        {
            // These functions saturate, as `as` does.
            let callee = instruction.callee().map(Value::name).unwrap_or_default();
            let sign = match opcode {
                Opcode::LLVMFPToUI => "uns",
                Opcode::LLVMFPToSI => "",
                _ if callee.starts_with("llvm.fptoui.sat") => "uns",
                _ if callee.starts_with("llvm.fptosi.sat") => "",
                _ => return None,
            };
            format!("__fix{sign}{}ti", by_width(instruction.operand(0), "sf", "df")?)
        }
        _ => return None,
    };
    Some((name, vec![instruction.operand(0)]))
}
