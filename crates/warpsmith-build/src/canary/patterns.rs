//! For each of the compiler's workarounds, the form of PTX that it exists to prevent.

use warpsmith_ptx::{Instruction, Literal, Operand};

use super::code::feeds;
pub use super::code::{Code, holds, is};

/// A crate whose PTX would have every one of the forms, if there were no workarounds.
pub const KERNELS: &str = include_str!("kernels/workarounds.rs");

/// A workaround's name, the functions of [`KERNELS`] that need it, and the test for its form.
type Pattern = (&'static str, &'static [&'static str], fn(&Code<'_>) -> bool);

const PATTERNS: [Pattern; 7] = [
    ("narrow-indices", &["byte_indices", "short_indices", "word_indices"], merges_loads),
    ("short-negation", &["short_negation", "short_magnitude"], uses_short_negation),
    ("byte-parameters", &["carries"], |code| code.iter().any(|it| is(it, "ld", "s8"))),
    ("short-indices", &["wrapping_byte_address"], extends_short_sum),
    ("narrow-stores", &["narrow_store"], stores_part_of_float),
    ("flag-conversions", &["flag_bits"], converts_bits_of_flag),
    (
        "negated-extremes",
        &["negated_minimum", "rectified_minimum", "subtracted_maximum"],
        chains_extremes,
    ),
];

/// Each faulty form in the PTX of [`KERNELS`], as the names of its workaround and its function.
pub fn faults(ptx: &str) -> Result<Vec<(&'static str, &'static str)>, String> {
    let mut found = Vec::new();
    for (workaround, functions, is_faulty) in PATTERNS {
        for function in functions {
            found.extend(holds(ptx, function, is_faulty)?.then_some((workaround, *function)));
        }
    }
    // This form is the lack of a directive, which a list of instructions does not show.
    let steps = ptx.split(".entry ").filter(|entry| entry.starts_with("large_steps"));
    if steps.map(|entry| entry.contains("\"nounroll\"")).min() != Some(true) {
        found.push(("wrapping-loops", "large_steps"));
    }
    Ok(found)
}

/// Whether two loads, at indices that wrap, have become one.
fn merges_loads(code: &Code<'_>) -> bool {
    code.iter().filter(|it| is(it, "ld", "global")).count() < 2
}

/// Whether a 16-bit negation is widened or compared with nothing in between.
fn uses_short_negation(code: &Code<'_>) -> bool {
    let zero = Operand::Literal(Literal::Int(0));
    let negates = |it: &Instruction<'_>| {
        is(it, "neg", "s16")
            || is(it, "abs", "s16")
            || (is(it, "sub", "s16") && it.operands.get(1) == Some(&zero))
    };
    feeds(code, negates, |it| matches!(it.opcode, "cvt" | "setp"))
}

fn extends_short_sum(code: &Code<'_>) -> bool {
    feeds(code, |it| is(it, "add", "s16"), |it| is(it, "cvt", "u64"))
}

fn stores_part_of_float(code: &Code<'_>) -> bool {
    feeds(code, |it| is(it, "mul", "f32"), |it| is(it, "st", "b16"))
}

fn converts_bits_of_flag(code: &Code<'_>) -> bool {
    feeds(code, |it| is(it, "cvt", "f32"), |it| matches!(it.opcode, "cvt" | "st"))
}

/// Whether one `min` or `max` takes the result of another, so that `ptxas` may fuse them.
pub fn chains_extremes(code: &Code<'_>) -> bool {
    let is_extreme = |it: &Instruction<'_>| matches!(it.opcode, "min" | "max");
    feeds(code, is_extreme, is_extreme)
}
