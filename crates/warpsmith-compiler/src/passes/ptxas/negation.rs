//! Without this, `i16::MIN.saturating_neg()` is wrong on a GPU. `ptxas` negates a 16-bit value in 32
//! bits and forgets to narrow it, so what follows sees +32768.

use super::Instruction;

pub(super) fn rewrite(instruction: &Instruction<'_>) -> Option<String> {
    match (instruction.name, &instruction.operands[..]) {
        ("neg.s16", [to, from]) | ("sub.s16", [to, "0", from]) => {
            Some(format!("mul.lo.s16 \t{to}, {from}, -1;"))
        }
        ("abs.s16", [to, _]) => Some(format!("{}\n\tand.b16 \t{to}, {to}, -1;", instruction.text)),
        _ => None,
    }
}

#[test]
fn only_16_bit_negations_change() {
    let run = |ptx: &str| super::run(ptx, &[]);
    assert_eq!(run("\tneg.s16 \t%rs2, %rs1;\n"), "\tmul.lo.s16 \t%rs2, %rs1, -1;\n");
    assert_eq!(
        run("\tabs.s16 \t%rs2, %rs1;\n"),
        "\tabs.s16 \t%rs2, %rs1;\n\tand.b16 \t%rs2, %rs2, -1;\n"
    );
    let others = "\tneg.s32 \t%r2, %r1;\n\tsub.s16 \t%rs2, 1, %rs1;\n";
    assert_eq!(run(others), others);
}
