//! Without this, `y.min(-x).min(z)` gives the least of `y`, `x` and `z` on Hopper and Blackwell.
//! `ptxas` fuses two signed minima, or two maxima, into one instruction of three operands, and drops
//! the negation of the middle one.
//!
//! Hiding the negation would not do: `ptxas` also finds it in `x * -1`, in `(y - x) - y`, and in
//! `y - x` once it has unrolled a loop in which `y` starts at 0. So wherever an operand might come to
//! be one, a permutation that moves no byte stands between the two instructions.

use std::collections::HashSet;

use warpsmith_ptx::tree::{Definition, Kind, Node, Tree};
use warpsmith_ptx::{Instruction, Literal, Operand, Space, Type};

use super::flow::{self, flows, follow, inputs, is_parameter_access, outputs, register};
use super::registers::{integer, temporary};

/// The opcode and type of each instruction that is fused with another of its kind.
const FUSED: [(&str, &str); 4] = [("min", "s32"), ("max", "s32"), ("min", "s16"), ("max", "s16")];
/// Instructions that hand a value on as it is.
const COPIES: &[&str] = &["mov", "cvt", "ld", "st"];
/// Instructions that do so if another operand turns out to be a constant, as in `x + 0`.
const VANISHING: &[&str] = &["add", "sub", "mul", "mad", "and", "or", "xor", "shl", "shr", "selp"];

pub(crate) fn run(module: &mut Tree<'_>) {
    for function in module.definitions_mut() {
        let at_risk = at_risk(function);
        if !at_risk.is_empty() {
            function.rewrite(|instruction, _| rewrite(instruction, &at_risk));
        }
    }
}

/// Which of [`FUSED`] an instruction is. With `.relu` it is fused in the same way.
fn kind<'a>(instruction: &Instruction<'a>) -> Option<(&'a str, &'a str)> {
    let ("min" | "max", &([ty] | ["relu", ty] | [ty, "relu"])) =
        (instruction.opcode, &instruction.modifiers[..])
    else {
        return None;
    };
    Some((instruction.opcode, ty)).filter(|kind| FUSED.contains(kind))
}

/// The results that must not be fused into the next instruction.
fn at_risk(function: &Definition<'_>) -> HashSet<String> {
    let (code, mut found) = (flow::instructions(function), HashSet::new());
    let kinds: HashSet<_> = code.iter().filter_map(|it| kind(it)).collect();
    if kinds.is_empty() {
        return found;
    }
    let (exposed, call_parameters) = (flow::exposed(function), call_parameters(function));
    let is_kernel = function.header.as_ref().is_some_and(|header| header.kernel);
    let negations = code.iter().filter(|it| may_negate(it, is_kernel, &call_parameters));
    let negations = negations.flat_map(|it| outputs(it)).chain(exposed.iter().copied());
    let negated = follow(negations, code.iter().flat_map(|it| flows(it)));
    // `ptxas` makes a minimum of a comparison and a choice, and looks through calls.
    let disguised = code
        .iter()
        .filter(|it| it.opcode == "selp" || it.opcode == "st" && is_parameter_access(it));
    let feeds_disguised =
        feeding(&code, disguised.flat_map(|it| inputs(it)).chain(exposed), COPIES);
    for fused in kinds {
        let same = || code.iter().filter(|it| kind(it) == Some(fused));
        let feeds_same =
            feeding(&code, same().flat_map(|it| inputs(it)), &[COPIES, VANISHING].concat());
        let inner = same().filter(|it| inputs(it).iter().any(|input| negated.contains(input)));
        let results = inner.flat_map(|it| outputs(it));
        let results = results.filter(|it| feeds_same.contains(it) || feeds_disguised.contains(it));
        found.extend(results.map(str::to_owned));
    }
    found
}

/// The registers that reach one of `ends` through instructions with these `opcodes` alone.
fn feeding<'a>(
    code: &[&Instruction<'a>],
    ends: impl Iterator<Item = &'a str>,
    opcodes: &[&str],
) -> HashSet<&'a str> {
    let steps = code.iter().filter(|it| opcodes.contains(&it.opcode)).flat_map(|it| flows(it));
    follow(ends, steps.map(|(from, to)| (to, from)))
}

/// The `.param` variables that the body of `function` declares, for the calls that it makes.
fn call_parameters<'a>(function: &Definition<'a>) -> HashSet<&'a str> {
    let variables = function.body.statements().flat_map(|node| match node.kind() {
        Kind::Variables(variables) => &variables[..],
        _ => &[],
    });
    variables.filter(|it| it.space == Space::Param).map(|it| it.name).collect()
}

/// Whether an instruction can give one of its inputs a minus sign.
fn may_negate(instruction: &Instruction<'_>, is_kernel: bool, of_calls: &HashSet<&str>) -> bool {
    match (instruction.opcode, &instruction.operands[..]) {
        ("neg" | "not" | "sub" | "subc", _) => true,
        ("add" | "min" | "max" | "setp" | "st", _) => false,
        ("ld", _) if !is_parameter_access(instruction) => false,
        // An argument or a call's result may have been negated in another function, which `ptxas`
        // can inline. A kernel's own parameters come from the host.
        ("ld", [_, Operand::Address(Some(base), _)]) => !is_kernel || of_calls.contains(base),
        ("ld", _) => true,
        // A constant expression may be negative. One in parentheses is parsed as a list.
        (_, operands) => operands.iter().any(|it| {
            matches!(
                it,
                Operand::Literal(Literal::Int(..0)) | Operand::Opaque(_) | Operand::List(_)
            )
        }),
    }
}

fn rewrite<'a>(old: &Instruction<'a>, at_risk: &HashSet<String>) -> Option<Vec<Node<'a>>> {
    let ((_, ty), result) = (kind(old)?, old.operands.first()?);
    if !at_risk.contains(register(result)?) {
        return None;
    }
    let keep_bytes = |it: &Operand<'a>| {
        let operands = [it.clone(), it.clone(), integer(0), Operand::Opaque("0x3210")];
        Node::from(old.beside("prmt", &["b32"], operands))
    };
    if ty == "s32" {
        return Some(vec![old.clone().into(), keep_bytes(result)]);
    }
    let name = temporary(old, ["%wide", "%__warpsmith_wide"]);
    let wide = Operand::Name(name);
    let widen = old.beside("cvt", &["u32", "u16"], [wide.clone(), result.clone()]);
    let narrow = old.beside("cvt", &["u16", "u32"], [result.clone(), wide.clone()]);
    let block = Node::block(Type::B32, name, vec![widen.into(), keep_bytes(&wide), narrow.into()]);
    Some(vec![old.clone().into(), block])
}
