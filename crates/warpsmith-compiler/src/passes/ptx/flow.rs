//! How values move between the registers of one function.
//!
//! A register is known by its name alone. Where an inner block reuses a name, the two registers count
//! as one, which can only make a workaround apply more often.

use std::collections::{HashMap, HashSet};

use warpsmith_ptx::tree::{Definition, Kind};
use warpsmith_ptx::{Instruction, Operand};

/// Stands for all writable memory as one register, since `ptxas` can forward a store to a load. No
/// name in PTX has a space.
const MEMORY: &str = "all memory";

/// The instructions of `function`, with those in its blocks.
pub(super) fn instructions<'a>(function: &'a Definition<'a>) -> Vec<&'a Instruction<'a>> {
    let kinds = function.body.statements().map(|node| node.kind());
    kinds.filter_map(|it| if let Kind::Instruction(it) = it { Some(it) } else { None }).collect()
}

/// All that the opaque statements of `function` can reach. They may do anything with it.
pub(super) fn exposed<'a>(function: &'a Definition<'a>) -> Vec<&'a str> {
    let opaque = function.body.statements().filter(|node| matches!(node.kind(), Kind::Opaque));
    let mut names: Vec<_> = opaque.flat_map(|node| node.names()).collect();
    if !names.is_empty() {
        names.push(MEMORY);
    }
    names
}

/// Whether a load or a store is in the `.param` space, which includes `.param::func`.
pub(super) fn is_parameter_access(instruction: &Instruction<'_>) -> bool {
    instruction.modifiers.iter().any(|modifier| modifier.starts_with("param"))
}

/// The registers that `instruction` writes.
pub(super) fn outputs<'a>(instruction: &Instruction<'a>) -> Vec<&'a str> {
    let stores = instruction.opcode == "st" && !is_parameter_access(instruction);
    registers(instruction.operands.get(..1), stores)
}

/// The registers whose values `instruction` takes. Those in an address do not count.
pub(super) fn inputs<'a>(instruction: &Instruction<'a>) -> Vec<&'a str> {
    let loads = instruction.opcode == "ld"
        && !is_parameter_access(instruction)
        && !instruction.modifiers.iter().any(|&modifier| matches!(modifier, "nc" | "const"));
    registers(instruction.operands.get(1..), loads)
}

/// Each input of `instruction`, with each output.
pub(super) fn flows<'a>(instruction: &Instruction<'a>) -> Vec<(&'a str, &'a str)> {
    let (outputs, mut pairs) = (outputs(instruction), Vec::new());
    for from in inputs(instruction) {
        pairs.extend(outputs.iter().map(|&to| (from, to)));
    }
    pairs
}

fn registers<'a>(operands: Option<&[Operand<'a>]>, with_memory: bool) -> Vec<&'a str> {
    let mut names = if with_memory { vec![MEMORY] } else { Vec::new() };
    for operand in operands.unwrap_or_default() {
        if !matches!(operand, Operand::Address(..) | Operand::Texture(..)) {
            operand.collect_names(&mut names);
        }
    }
    names
}

/// The `starts`, and every register to which a chain of `steps` leads from one of them.
pub(super) fn follow<'a>(
    starts: impl Iterator<Item = &'a str>,
    steps: impl Iterator<Item = (&'a str, &'a str)>,
) -> HashSet<&'a str> {
    let mut next = HashMap::<_, Vec<_>>::new();
    steps.for_each(|(from, to)| next.entry(from).or_default().push(to));
    let (mut found, mut stack): (HashSet<_>, Vec<_>) = (HashSet::new(), starts.collect());
    while let Some(register) = stack.pop() {
        if found.insert(register) {
            stack.extend(next.get(register).into_iter().flatten());
        }
    }
    found
}

/// The register that `operand` is, or is a component of.
pub(super) fn register<'a>(operand: &Operand<'a>) -> Option<&'a str> {
    match *operand {
        Operand::Name(name) | Operand::Component(name, _) => Some(name),
        _ => None,
    }
}
