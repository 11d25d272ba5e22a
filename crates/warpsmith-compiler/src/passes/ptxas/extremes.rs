//! Without this, `y.min(-x).min(z)` gives the least of `y`, `x` and `z` on Hopper and Blackwell.
//! `ptxas` fuses two signed minima, or two maxima, into one instruction of three operands, and drops
//! the negation of the middle one.
//!
//! Hiding the negation would not do: `ptxas` also finds it in `x * -1`, in `(y - x) - y`, and in
//! `y - x` once it has unrolled a loop in which `y` starts at 0. So wherever an operand might come to
//! be one, a permutation that moves no byte stands between the two instructions.

use std::collections::HashSet;

use super::Instruction;
use super::flow::follow;

const FUSED: [&str; 4] = ["min.s32", "max.s32", "min.s16", "max.s16"];

/// The results that must not be fused into the next instruction.
pub(super) fn at_risk<'a>(code: &[&Instruction<'a>]) -> HashSet<&'a str> {
    let extremes = || code.iter().filter(|it| FUSED.contains(&it.name));
    if extremes().next().is_none() {
        return HashSet::new();
    }
    let negations = code.iter().filter(|it| may_negate(it)).flat_map(|it| it.outputs());
    let negated = follow(negations, code.iter().flat_map(|it| it.flows()));
    let copies = code.iter().filter(|it| matches!(it.family(), "mov" | "cvt" | "ld" | "st"));
    let backwards: Vec<_> = copies.flat_map(|it| it.flows()).map(|(from, to)| (to, from)).collect();

    let mut found = HashSet::new();
    for name in FUSED {
        // `ptxas` makes a minimum of a comparison and a choice, and looks through calls.
        let outer = code.iter().filter(|it| {
            it.name == name || it.family() == "selp" || it.name.starts_with("st.param")
        });
        let chained = follow(outer.flat_map(|it| it.inputs()), backwards.iter().copied());
        let inner = extremes().filter(|it| it.name == name);
        let inner = inner.filter(|it| it.inputs().any(|input| negated.contains(input)));
        found.extend(inner.flat_map(|it| it.outputs()).filter(|it| chained.contains(it)));
    }
    found
}

/// Whether an instruction can give one of its inputs a minus sign.
fn may_negate(instruction: &Instruction<'_>) -> bool {
    let has_negative = instruction.operands.iter().any(|operand| operand.starts_with('-'));
    match instruction.family() {
        "neg" | "not" | "sub" | "subc" => true,
        "add" | "min" | "max" | "setp" | "st" => false,
        // Another function may have done it. The parameters of a kernel are not in registers.
        "ld" => {
            instruction.name.starts_with("ld.param") && !instruction.is_in_entry
                || instruction.operands.last().is_some_and(|from| from.starts_with("[retval"))
        }
        _ => has_negative,
    }
}

pub(super) fn rewrite(instruction: &Instruction<'_>, at_risk: &HashSet<&str>) -> Option<String> {
    let (text, result) = (instruction.text, *instruction.operands.first()?);
    if !FUSED.contains(&instruction.name) || !at_risk.contains(result) {
        return None;
    }
    Some(match instruction.name.ends_with("32") {
        true => format!("{text}\n\tprmt.b32 \t{result}, {result}, 0, 0x3210;"),
        false => format!(
            "{text}\n\t{{ .reg .b32 %wide; cvt.u32.u16 %wide, {result}; \
             prmt.b32 %wide, %wide, 0, 0x3210; cvt.u16.u32 {result}, %wide; }}"
        ),
    })
}
