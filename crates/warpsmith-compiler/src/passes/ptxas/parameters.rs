//! Without this, a negative `i8` argument that is cast to `u16` compares wrongly on a GPU. When
//! `ptxas` passes it in a register, it extends the sign to 32 bits, and takes the top 16 for zeros.

use super::{Instruction, register_bits};

pub(super) fn rewrite(instruction: &Instruction<'_>) -> Option<String> {
    let [to, from] = instruction.operands[..] else { return None };
    let is_signed_byte =
        instruction.name.starts_with("ld.param") && instruction.name.ends_with(".s8");
    (is_signed_byte && register_bits(to) == Some(16))
        .then(|| format!("ld.param.b8 \t{to}, {from};\n\tcvt.s16.s8 \t{to}, {to};"))
}

#[test]
fn a_signed_byte_is_extended_apart_from_its_load() {
    let run = |ptx: &str| super::run(ptx, &[]);
    assert_eq!(
        run("\tld.param.s8 \t%rs1, [f_param_1];\n"),
        "\tld.param.b8 \t%rs1, [f_param_1];\n\tcvt.s16.s8 \t%rs1, %rs1;\n"
    );
    let others = "\tld.param.s8 \t%r1, [f_param_1];\n\tld.global.s8 \t%rs1, [%rd1];\n";
    assert_eq!(run(others), others);
}
