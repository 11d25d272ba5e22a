//! The versions and targets that instructions need.

mod ptxas;

use warpsmith_ptx::{Target, Version, parse, requirements};

/// The version and target that a module for `target` needs for `code`.
fn needs(code: &str, target: &str) -> String {
    let all: Vec<_> = requirements(code, Target::from_name(target).unwrap()).collect();
    let version = all.iter().map(|it| it.version).max().unwrap_or(Version(0, 0));
    let target = all.iter().map(|it| it.target).max();
    format!("{version} {}", target.map(|it| it.to_string()).unwrap_or_default())
}

fn refusal(version: &str, target: &str, code: &str) -> Option<String> {
    let text = format!(".version {version}\n.target {target}\n.entry k() {{\n{code}\n}}");
    parse(&text).unwrap().check_requirements(&text).err().map(|error| error.to_string())
}

#[test]
fn a_requirement_can_depend_on_the_target_the_order_of_modifiers_or_the_operands() {
    for (code, target, expected) in [
        ("cvt.rn.satfinite.e4m3x2.f32 h, a, b;", "sm_90", "7.8 sm_89"),
        ("cvt.rn.satfinite.e4m3x2.f32 h, a, b;", "sm_89", "8.1 sm_89"),
        ("cp.async.bulk.global.shared::cta.bulk_group [a], [b], 16;", "sm_90", "8.0 sm_90"),
        ("cp.async.bulk.shared::cta.global [a], [b], 16, [c];", "sm_90", "8.6 sm_90"),
        ("min.f32 ${0}, ${1}, ${2};", "sm_100", "0.0 "),
        ("min.f32 ${0}, ${1}, ${2}, (1 << 3) * 2;", "sm_100", "8.8 sm_100"),
        (".reg .b64 %rd<3>; st.bulk [%rd1], %rd2, 0;", "sm_100", "8.6 sm_100"),
        (".reg .b32 %r<3>; st.bulk [a], %r2, 0;", "sm_100", "9.0 sm_100"),
        (".loc 1 2 1, function_name text, inlined_at 1 1 1", "sm_75", "7.0 sm_20"),
        ("@!p mov.u32 a,%aggr_smem_size;", "sm_90", "8.1 sm_90"),
        (".pragma \"nounroll\", \"used_bytes_mask 0xf\";", "sm_75", "8.3 sm_50"),
    ] {
        assert_eq!(needs(code, target), expected, "{code}");
    }
}

#[test]
fn comments_strings_and_labels_need_nothing() {
    let code = "// st.async.b32\n/* wgmma.fence */ elect: bra elect; .file 1 \"frequency\"";
    assert_eq!(needs(code, "sm_75"), "0.0 ");
}

#[test]
fn a_refusal_names_the_instruction_and_what_it_needs() {
    assert_eq!(
        refusal("6.5", "sm_75", "redux.sync.add.u32 a, b, c;").unwrap(),
        "line 4: `redux.sync.add.u32` needs `.version 7.0` or later and `.target sm_80` or later, \
         but the module has `.version 6.5` and `.target sm_75`"
    );
    assert!(refusal("7.9", "sm_75", "").unwrap().contains("no PTX version 7.9"));
    assert!(refusal("8.0", "sm_80a", "").unwrap().contains("`sm_80a` is unknown"));
}

#[test]
fn what_ptxas_lets_pass_raises_the_version_of_new_modules_but_is_not_refused() {
    assert_eq!(needs("fence.acquire.gpu;", "sm_90"), "8.6 sm_70");
    assert_eq!(refusal("8.0", "sm_90", "fence.acquire.gpu;"), None);
}
