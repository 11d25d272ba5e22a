//! Without this, cells and atomics would use generic addresses: LLVM works out the address space of
//! loads and stores, but not of assembly. A generic atomic on shared memory is several times slower.

use crate::analysis::pointers::origins;
use crate::llvm::{Builder, Module, Opcode, Value, space};

/// What may come between an instruction's name and its address space.
const QUALIFIERS: [&str; 7] = ["relaxed", "acquire", "release", "acq_rel", "cta", "gpu", "sys"];

pub(crate) fn run(module: &Module) {
    for call in module.instructions() {
        let Some((text, space)) = call.assembly().and_then(|text| specialise(call, &text)) else {
            continue;
        };
        let builder = Builder::before(module.context, call);
        let mut inputs = call.arguments();
        inputs[0] =
            builder.cast(Opcode::AddrSpaceCast, inputs[0], module.context.pointer_in(space));
        call.replace(builder.edited_assembly(call, &text, &inputs));
    }
}

/// The text with an address space, for one generic access whose first input is its address.
fn specialise(call: Value, text: &str) -> Option<(String, u32)> {
    let (name, operands) = text.split_once(' ').filter(|_| text.matches(';').count() == 1)?;
    let mut parts: Vec<_> = name.split('.').collect();
    let at = 1 + parts[1..].iter().take_while(|part| QUALIFIERS.contains(part)).count();
    let (address, parts_after) = match parts[0] {
        "st" => ("[${0}]", 1),
        "ld" => ("[${1}]", 1),
        "atom" => ("[${1}]", 2),
        _ => return None,
    };
    let pointer = *call.arguments().first().filter(|pointer| pointer.ty().is_pointer())?;
    let mentions = operands.matches(address.trim_matches(['[', ']'])).count();
    let outputs = usize::from(call.ty().int_bits().is_some() || call.is_float_arithmetic());
    if parts.len() != at + parts_after
        || !operands.contains(address)
        || mentions != 1
        || outputs != usize::from(parts[0] != "st")
    {
        return None;
    }
    let spaces: Vec<_> =
        origins(pointer).into_iter().map(|origin| space_of(call, origin)).collect::<Option<_>>()?;
    let space = *spaces.first().filter(|&first| spaces.iter().all(|other| other == first))?;
    parts.insert(at, if space == space::SHARED { "shared" } else { "global" });
    Some((format!("{} {operands}", parts.join(".")), space))
}

fn space_of(call: Value, origin: Value) -> Option<u32> {
    match origin.ty().space() {
        space @ (space::SHARED | space::GLOBAL) => origin.is_variable().then_some(space),
        // A parameter that is passed by value is marked read-only.
        0 if origin.is_param()
            && call.function().is_kernel()
            && !call.function().is_read_only_param(origin) =>
        {
            Some(space::GLOBAL)
        }
        _ => None,
    }
}
