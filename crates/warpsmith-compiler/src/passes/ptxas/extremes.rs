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

/// Which of [`FUSED`] an instruction is. With `.relu` it is fused in the same way.
fn kind(instruction: &Instruction<'_>) -> Option<&'static str> {
    let is_extreme = matches!(instruction.family(), "min" | "max");
    let name = is_extreme.then(|| instruction.name.replace(".relu", ""))?;
    FUSED.into_iter().find(|&fused| fused == name)
}

/// The results that must not be fused into the next instruction.
pub(super) fn at_risk<'a>(code: &[&Instruction<'a>]) -> HashSet<&'a str> {
    let mut found = HashSet::new();
    if code.iter().all(|it| kind(it).is_none()) {
        return found;
    }
    let negations = code.iter().filter(|it| may_negate(it)).flat_map(|it| it.outputs());
    let negated = follow(negations, code.iter().flat_map(|it| it.flows()));
    // `ptxas` makes a minimum of a comparison and a choice, and looks through calls.
    let is_disguised =
        |it: &Instruction<'_>| it.family() == "selp" || it.name.starts_with("st.param");
    let feeds_disguised = feeding(code, is_disguised, COPIES);
    for name in FUSED {
        let feeds_same = feeding(code, |it| kind(it) == Some(name), &[COPIES, VANISHING].concat());
        let inner = code.iter().filter(|it| kind(it) == Some(name));
        let inner = inner.filter(|it| it.inputs().any(|input| negated.contains(input)));
        let results = inner.flat_map(|it| it.outputs());
        found.extend(results.filter(|it| feeds_same.contains(it) || feeds_disguised.contains(it)));
    }
    found
}

/// Instructions that hand a value on as it is.
const COPIES: &[&str] = &["mov", "cvt", "ld", "st"];
/// Instructions that do so if another operand turns out to be a constant, as in `x + 0`.
const VANISHING: &[&str] = &["add", "sub", "mul", "mad", "and", "or", "xor", "shl", "shr", "selp"];

/// The registers that reach a `wanted` instruction through instructions of these families alone.
fn feeding<'a>(
    code: &[&Instruction<'a>],
    wanted: impl Fn(&Instruction<'a>) -> bool,
    families: &[&str],
) -> HashSet<&'a str> {
    let steps = code.iter().filter(|it| families.contains(&it.family())).flat_map(|it| it.flows());
    let inputs = code.iter().filter(|it| wanted(it)).flat_map(|it| it.inputs());
    follow(inputs, steps.map(|(from, to)| (to, from)))
}

/// Whether an instruction can give one of its inputs a minus sign.
fn may_negate(instruction: &Instruction<'_>) -> bool {
    let has_negative = instruction.operands.iter().any(|operand| operand.starts_with('-'));
    match instruction.family() {
        "neg" | "not" | "sub" | "subc" => true,
        "add" | "min" | "max" | "setp" | "st" => false,
        // An argument or a call's result may have been negated in another function, which `ptxas`
        // can inline. A kernel's own parameters come from the host.
        "ld" => {
            instruction.name.starts_with("ld.param") && !instruction.is_in_entry
                || instruction.operands.last().is_some_and(|from| from.starts_with("[retval"))
        }
        _ => has_negative,
    }
}

pub(super) fn rewrite(instruction: &Instruction<'_>, at_risk: &HashSet<&str>) -> Option<String> {
    let (text, result) = (instruction.text, *instruction.operands.first()?);
    if kind(instruction).is_none() || !at_risk.contains(result) {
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
