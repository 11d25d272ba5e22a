//! Without this, `(flag as u8 as f32).to_bits() as u64` can be 1 on a GPU. `ptxas` may take a row of
//! conversions that starts from a 0 or 1 to keep that value, though one of them reads a float's bits.
//!
//! Adding zero to the float ends the row. It changes nothing, since no integer converts to -0.0.

use std::collections::HashSet;

use warpsmith_ptx::tree::{Definition, Node, Scope, Tree};
use warpsmith_ptx::{Instruction, Operand, Type};

use super::flow::{exposed, follow, instructions, register};
use super::narrow_stores::narrowing;
use super::registers::{integer, is_integer, same_width, temporary};

pub(crate) fn run(module: &mut Tree<'_>) {
    for function in module.definitions_mut() {
        let at_risk = at_risk(function);
        if !at_risk.is_empty() {
            function.rewrite(|instruction, scope| rewrite(instruction, scope, &at_risk));
        }
    }
}

/// The types that a conversion goes to and from.
fn conversion(instruction: &Instruction<'_>) -> Option<(Type, Type)> {
    let ("cvt", [.., to, from]) = (instruction.opcode, &instruction.modifiers[..]) else {
        return None;
    };
    Some((Type::from_name(to)?, Type::from_name(from)?))
}

/// The register that `instruction` writes and its type, if it converts an integer to a float.
fn float_result<'a>(instruction: &Instruction<'a>) -> Option<(&'a str, Type)> {
    let (to, _) = conversion(instruction).filter(|it| !is_integer(it.0) && is_integer(it.1))?;
    Some((register(instruction.operands.first()?)?, to))
}

/// The floats that were converted from integers, and whose bits are then converted.
fn at_risk(function: &Definition<'_>) -> HashSet<String> {
    let floats: Vec<_> = instructions(function).into_iter().filter_map(float_result).collect();
    if floats.is_empty() {
        return HashSet::new();
    }
    let read_as_bits = read_as_bits(function);
    floats.iter().filter(|it| read_as_bits.contains(it.0)).map(|it| it.0.to_owned()).collect()
}

/// The registers that reach a conversion of an integer, through moves and conversions alone.
fn read_as_bits<'a>(function: &'a Definition<'a>) -> HashSet<&'a str> {
    let (mut starts, mut backwards) = (exposed(function), Vec::new());
    function.for_each_instruction(|instruction, scope| {
        let [to, from] = &instruction.operands[..] else { return };
        let (Some(from), types) = (register(from), conversion(instruction)) else { return };
        // A store that drops the top of a register is a conversion too.
        if types.is_some_and(|(_, from)| is_integer(from))
            || narrowing(instruction, scope).is_some()
        {
            starts.push(from);
        } else if matches!(instruction.opcode, "abs" | "cvt" | "mov" | "neg")
            && types.is_none_or(|(to, _)| !is_integer(to))
        {
            backwards.extend(register(to).map(|to| (to, from)));
        }
    });
    follow(starts.into_iter(), backwards.into_iter())
}

fn rewrite<'a>(
    old: &Instruction<'a>,
    scope: &Scope<'a>,
    at_risk: &HashSet<String>,
) -> Option<Vec<Node<'a>>> {
    let (_, float) = float_result(old).filter(|(result, _)| at_risk.contains(*result))?;
    let to = &old.operands[0];
    // `cvt` can write to a register that is wider than its result, but `add` cannot.
    let (bits, _) = same_width(scope.register_type(to).filter(|it| it.bits() == float.bits())?)?;
    let zero = temporary(old, ["%zero", "%__warpsmith_zero"]);
    let clear = old.beside("mov", &[bits.name()], [Operand::Name(zero), integer(0)]);
    let sum =
        old.beside("add", &["rn", float.name()], [to.clone(), to.clone(), Operand::Name(zero)]);
    Some(vec![old.clone().into(), Node::block(bits, zero, vec![clear.into(), sum.into()])])
}
