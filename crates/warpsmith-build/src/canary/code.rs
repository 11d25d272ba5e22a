//! Questions about the instructions in PTX text.

use std::collections::HashSet;

use warpsmith_job::Arch;
use warpsmith_ptx::{Instruction, Operand, Statement};

use crate::ptxas;

/// The instructions of one function, in order.
pub type Code<'a> = [&'a Instruction<'a>];

/// Whether some function with `name` in its name passes `test`. The function may be in a module for
/// a later GPU that the PTX carries. It is an error if there is no such function.
pub fn holds(ptx: &str, name: &str, test: impl Fn(&Code<'_>) -> bool) -> Result<bool, String> {
    let mut answer = None;
    for (_, text) in ptxas::modules(ptx, Arch::default()) {
        let module = warpsmith_ptx::parse(&text).map_err(|why| format!("bad PTX: {why}"))?;
        let named = module.functions.iter().filter(|function| function.name.contains(name));
        for body in named.filter_map(|function| function.body.as_ref()) {
            let mut code = Vec::new();
            gather(body, &mut code);
            *answer.get_or_insert(false) |= test(&code);
        }
    }
    answer.ok_or_else(|| format!("the PTX has no function `{name}`"))
}

fn gather<'a>(block: &'a [Statement<'a>], code: &mut Vec<&'a Instruction<'a>>) {
    for statement in block {
        match statement {
            Statement::Instruction(instruction) => code.push(instruction),
            Statement::Block(inner) => gather(inner, code),
            _ => {}
        }
    }
}

/// Whether an instruction has this opcode and, among others, this modifier.
pub fn is(instruction: &Instruction<'_>, opcode: &str, modifier: &str) -> bool {
    instruction.opcode == opcode && instruction.modifiers.contains(&modifier)
}

/// Whether the result of an instruction that passes `first` is, unchanged, an input of one that
/// passes `second`.
pub(super) fn feeds(
    code: &Code<'_>,
    first: impl Fn(&Instruction<'_>) -> bool,
    second: impl Fn(&Instruction<'_>) -> bool,
) -> bool {
    let mut results = HashSet::new();
    code.iter().any(|instruction| {
        let Some((Operand::Name(output), inputs)) = instruction.operands.split_first() else {
            return second(instruction) && uses(&instruction.operands, &results);
        };
        let is_fed = uses(inputs, &results);
        match first(instruction) || (is_fed && instruction.opcode == "mov") {
            true => results.insert(*output),
            false => results.remove(output),
        };
        is_fed && second(instruction)
    })
}

fn uses(operands: &[Operand<'_>], registers: &HashSet<&str>) -> bool {
    operands.iter().any(|it| matches!(it, Operand::Name(name) if registers.contains(name)))
}
