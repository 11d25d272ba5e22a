//! Without this, storing `(x + y).to_bits() as u16`, or an `f64` in a packed struct, stores another
//! number on a GPU. A store should drop the top of a wider register; but if float arithmetic filled
//! the register, `ptxas` converts the float to an integer.

use super::{Instruction, register_bits};

pub(super) fn rewrite(instruction: &Instruction<'_>) -> Option<String> {
    let (name, &[address, from]) = (instruction.name, &instruction.operands[..]) else {
        return None;
    };
    let ty = name.strip_prefix("st.")?.rsplit('.').next()?;
    let (stored, held) = (ty.strip_prefix(['b', 'u', 's'])?.parse().ok()?, register_bits(from)?);
    (held > stored).then(|| {
        format!(
            "{{ .reg .b{stored} %low; cvt.u{stored}.u{held} %low, {from}; {name} {address}, %low; }}"
        )
    })
}

#[test]
fn a_store_gets_a_register_of_its_own_width() {
    let run = |ptx: &str| super::run(ptx, &[]);
    assert_eq!(
        run("\tst.local.b32 \t[%rd1+12], %rd6;\n"),
        "\t{ .reg .b32 %low; cvt.u32.u64 %low, %rd6; st.local.b32 [%rd1+12], %low; }\n"
    );
    let others =
        "\tst.b32 \t[%rd1], %r6;\n\tst.b8 \t[%rd1], 7;\n\tst.v2.b8 \t[%rd1], {%rs1, %rs2};\n";
    assert_eq!(run(others), others);
}
