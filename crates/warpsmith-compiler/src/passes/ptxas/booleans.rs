//! Without this, `(flag as u8 as f32).to_bits() as u64` can be 1 on a GPU. `ptxas` may take a row of
//! conversions that starts from a 0 or 1 to keep that value, though one of them reads a float's bits.
//!
//! Adding zero to the float ends the row. It changes nothing, since no integer converts to -0.0.

use std::collections::HashSet;

use super::Instruction;
use super::flow::follow;

/// The types that a conversion goes to and from.
fn conversion<'a>(instruction: &Instruction<'a>) -> Option<(&'a str, &'a str)> {
    let mut types = instruction.name.strip_prefix("cvt.")?.rsplit('.');
    let from = types.next()?;
    Some((types.next()?, from))
}

fn is_integer(ty: &str) -> bool {
    ty.starts_with(['u', 's'])
}

/// The registers that reach a conversion of an integer, through moves and conversions alone.
pub(super) fn read_as_bits<'a>(code: &[&Instruction<'a>]) -> HashSet<&'a str> {
    let (mut starts, mut backwards) = (Vec::new(), Vec::new());
    for instruction in code {
        let [to, from] = instruction.operands[..] else { continue };
        let types = conversion(instruction);
        if types.is_some_and(|(_, from)| is_integer(from))
            || super::stores::rewrite(instruction).is_some()
        {
            starts.push(from);
        } else if matches!(instruction.family(), "abs" | "cvt" | "mov" | "neg")
            && types.is_none_or(|(to, _)| !is_integer(to))
        {
            backwards.push((to, from));
        }
    }
    follow(starts.into_iter(), backwards.into_iter())
}

pub(super) fn rewrite(
    instruction: &Instruction<'_>,
    read_as_bits: &HashSet<&str>,
) -> Option<String> {
    let ((float, from), to) = (conversion(instruction)?, *instruction.operands.first()?);
    let (bits, text) = (super::register_bits(to)?, instruction.text);
    (is_integer(from) && !is_integer(float) && read_as_bits.contains(to)).then(|| {
        format!(
            "{text}\n\t{{ .reg .b{bits} %zero; mov.b{bits} %zero, 0; add.rn.{float} {to}, {to}, %zero; }}"
        )
    })
}

#[test]
fn only_a_float_whose_bits_are_converted_gets_the_sum() {
    let run = |ptx: &str| super::run(ptx, &[]);
    let (to_float, copy) = ("\tcvt.rn.f32.u32 \t%r2, %r1;\n", "\tmov.b32 \t%r3, %r2;\n");
    let sum = "\t{ .reg .b32 %zero; mov.b32 %zero, 0; add.rn.f32 %r2, %r2, %zero; }\n";
    let widen = "\tcvt.u64.u32 \t%rd1, %r3;\n";
    assert_eq!(run(&[to_float, copy, widen].concat()), [to_float, sum, copy, widen].concat());
    let round_trip = [to_float, "\tcvt.rzi.u32.f32 \t%r3, %r2;\n", widen].concat();
    assert_eq!(run(&round_trip), round_trip);
}
