//! Without this, `asm!` in the host's own crate would run the panic that is meant for the host. Each use
//! becomes the assembly that rustc would have made of it for the GPU.

use std::mem::offset_of;

use warpsmith_abi::description::{Assembly, AssemblyOperand};
use warpsmith_abi::symbol;

use crate::diagnostic::Diagnostic;
use crate::llvm::{Builder, Context, Memory, Module, Opcode, Place, Value};
use crate::rustc::path_with;

struct Operand {
    name: String,
    value: i128,
    bits: u32,
    is_input: bool,
    is_output: bool,
    is_late: bool,
}

pub(crate) fn run(module: &Module) -> Vec<Diagnostic> {
    let is_marker =
        |it: &Value| path_with(*it, "assembly").is_some_and(|it| it == symbol!(assembly_marker));
    let calls = module.functions().into_iter().filter(is_marker).flat_map(Value::call_sites);
    let refuse = |call| {
        let help = "each `{}`, `{0}` or `{name}` must have an operand, and a brace is written `{{` or `}}`";
        Diagnostic::new("the template of this `asm!` is invalid", help).at(call, "here")
    };
    calls.filter(|&call| replace(module.context, call).is_none()).map(refuse).collect()
}

fn replace(context: Context, call: Value) -> Option<()> {
    let (assembly, registers) = (Memory::at(context, call.operand(0))?, call.operand(1));
    let operands = assembly.slice(offset_of!(Assembly, operands), size_of::<AssemblyOperand>())?;
    let operands: Vec<_> = operands.iter().map(operand).collect::<Option<_>>()?;
    let indices = |keep: fn(&Operand) -> bool| {
        Vec::from_iter((0..operands.len()).filter(|&it| keep(&operands[it])))
    };
    let (outputs, inputs) = (indices(|it| it.is_output), indices(|it| it.is_input));

    // LLVM numbers the outputs first, and then the inputs.
    let spell = |index: usize| match outputs.iter().chain(&inputs).position(|&it| it == index) {
        Some(number) => Some(format!("${{{number}}}")),
        None => Some(operands.get(index)?.value.to_string()),
    };
    let mut text = assembly.str(offset_of!(Assembly, template))?.replace('$', "$$");
    if !assembly.flag(offset_of!(Assembly, is_raw))? {
        text = fill(&text, &operands, spell)?;
    }
    let class = |index: usize| ["h", "r", "l"][operands[index].bits.ilog2() as usize - 4];
    let written = outputs
        .iter()
        .map(|&it| format!("={}{}", if operands[it].is_late { "" } else { "&" }, class(it)));
    let tied = |index| outputs.iter().position(|&it| it == index).map(|it| it.to_string());
    let read = inputs.iter().map(|&it| tied(it).unwrap_or(class(it).to_owned()));
    let uses_memory = !assembly.flag(offset_of!(Assembly, uses_no_memory))?;
    let constraints =
        Vec::from_iter(written.chain(read).chain(uses_memory.then(|| "~{memory}".to_owned())));

    let (builder, word) = (Builder::before(context, call), context.int(64));
    let (ty, place) = (
        |it: usize| context.int(operands[it].bits),
        |it: usize| builder.offset(registers, 8 * it as u64),
    );
    let load = |&it: &usize| builder.cast(Opcode::Trunc, builder.load(word, place(it)), ty(it));
    let values = Vec::from_iter(inputs.iter().map(load));
    let result = match outputs[..] {
        [] => context.void(),
        [only] => ty(only),
        _ => context.tuple(&Vec::from_iter(outputs.iter().map(|&it| ty(it)))),
    };
    let is_pure = assembly.flag(offset_of!(Assembly, is_pure))?;
    let new = match is_pure && !uses_memory {
        true => builder.assembly(result, &text, &constraints.join(","), &values),
        false => builder.assembly_with_effects(result, &text, &constraints.join(","), &values),
    };
    new.add_attribute(Place::Function, "nounwind");
    match (is_pure, uses_memory) {
        (true, false) => new.touch_no_memory(),
        (false, false) => new.touch_no_visible_memory(),
        _ => {}
    }
    for (&index, field) in outputs.iter().zip(0..) {
        let value = if outputs.len() == 1 { new } else { builder.field(new, field) };
        builder.store(builder.cast(Opcode::ZExt, value, word), place(index));
    }
    call.erase();
    Some(())
}

fn operand(memory: &Memory) -> Option<Operand> {
    let value = memory.bytes().get(offset_of!(AssemblyOperand, value)..)?.first_chunk()?;
    Some(Operand {
        name: memory.str(offset_of!(AssemblyOperand, name))?,
        value: i128::from_le_bytes(*value),
        bits: memory.u32(offset_of!(AssemblyOperand, bits))?,
        is_input: memory.flag(offset_of!(AssemblyOperand, is_input))?,
        is_output: memory.flag(offset_of!(AssemblyOperand, is_output))?,
        is_late: memory.flag(offset_of!(AssemblyOperand, is_late))?,
    })
}

/// Replaces each placeholder of Rust's with the spelling of its operand's index.
fn fill(
    mut rest: &str,
    operands: &[Operand],
    spell: impl Fn(usize) -> Option<String>,
) -> Option<String> {
    let (mut text, mut unnamed) = (String::new(), 0..);
    while let Some(at) = rest.find(['{', '}']) {
        text += &rest[..at];
        rest = &rest[at..];
        if rest.starts_with("{{") || rest.starts_with("}}") {
            text += &rest[..1];
            rest = &rest[2..];
            continue;
        }
        let name;
        (name, rest) = rest.strip_prefix('{')?.split_once('}')?;
        text += &spell(match name.trim() {
            "" => unnamed.next()?,
            name => name.parse().ok().or_else(|| operands.iter().position(|it| it.name == name))?,
        })?;
    }
    Some(text + rest)
}
