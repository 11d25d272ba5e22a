//! Without this, `i16::MIN.saturating_neg()` is wrong on a GPU. `ptxas` 13.0 negates a 16-bit value
//! in 32 bits and forgets to narrow it, so what follows sees +32768. It gets these forms right.

pub(crate) fn run(ptx: &str) -> String {
    ptx.split_inclusive('\n').map(|line| rewrite(line).unwrap_or_else(|| line.to_owned())).collect()
}

fn rewrite(line: &str) -> Option<String> {
    let (name, operands) = line.trim().strip_suffix(';')?.split_once(char::is_whitespace)?;
    match (name, &operands.split(',').map(str::trim).collect::<Vec<_>>()[..]) {
        ("neg.s16", [to, from]) | ("sub.s16", [to, "0", from]) => {
            Some(format!("\tmul.lo.s16 \t{to}, {from}, -1;\n"))
        }
        ("abs.s16", [to, _]) => Some(format!("{line}\tand.b16 \t{to}, {to}, -1;\n")),
        _ => None,
    }
}

#[test]
fn only_16_bit_negations_change() {
    assert_eq!(run("\tneg.s16 \t%rs2, %rs1;\n"), "\tmul.lo.s16 \t%rs2, %rs1, -1;\n");
    assert_eq!(
        run("\tabs.s16 \t%rs2, %rs1;\n"),
        "\tabs.s16 \t%rs2, %rs1;\n\tand.b16 \t%rs2, %rs2, -1;\n"
    );
    let others = "\tneg.s32 \t%r2, %r1;\n\tsub.s16 \t%rs2, 1, %rs1;\n";
    assert_eq!(run(others), others);
}
