//! What the compiler makes of small kernels. Each test fails without one of its passes.

use std::sync::LazyLock;

use crate::fixture::{DEVICE, Fixture, assert_has, storing};

static FIXTURE: LazyLock<Fixture> = LazyLock::new(|| {
    let manifest = format!("{DEVICE}libm = '0.2'");
    Fixture::new("quality", &manifest, include_str!("../kernels/quality.rs"))
});
pub(crate) static PTX: LazyLock<String> = LazyLock::new(|| FIXTURE.ptx());
static REPORT: LazyLock<String> = LazyLock::new(|| FIXTURE.builder().report().unwrap());

pub(crate) fn entry<'a>(ptx: &'a str, kernel: &str) -> &'a str {
    let (_, rest) = ptx.split_once(&format!(".entry {kernel}(")).unwrap();
    rest.split_once("\n}").unwrap().0
}

pub(crate) fn count(kernel: &str, text: &str) -> usize {
    entry(&PTX, kernel).matches(text).count()
}

/// The lines of the report on one kernel.
pub(crate) fn findings(kernel: &str) -> Vec<&'static str> {
    let (_, rest) = REPORT.split_once(&format!("({kernel})\n")).unwrap();
    rest.lines().take_while(|line| line.starts_with("  ")).collect()
}

#[test]
fn an_inner_loop_with_plain_indexing_has_no_check() {
    let checks: Vec<_> =
        findings("naive_matmul").into_iter().filter(|line| line.contains("check")).collect();
    assert!(
        !checks.is_empty()
            && checks
                .iter()
                .all(|line| line.ends_with("bounds check, only if a test before its loop fails")),
        "{checks:?}"
    );
}

#[test]
fn the_report_names_the_line_of_a_check_and_of_local_memory() {
    let source = include_str!("../kernels/quality.rs");
    let line = |text| source.lines().position(|line| line.contains(text)).unwrap() + 1;
    let check = format!("src/lib.rs:{}: bounds check, in a loop", line("// checked"));
    let local =
        format!("src/lib.rs:{}: local memory, in a variable of 1024 bytes", line("// spilled"));
    assert_has(&findings("costly").join("\n"), &[&check, &local]);
}

#[test]
fn panics_arrays_and_parameters_need_no_local_memory() {
    for kernel in ["vec_add", "asserting", "schedule", "saxpy", "tiles", "table"] {
        assert_eq!(count(kernel, ".local"), 0, "{kernel}");
    }
}

#[test]
fn a_reduction_spends_nothing_on_the_order_of_operands_that_commute() {
    assert_eq!((count("commuting", "shfl."), count("commuting", "selp.b32")), (4 * 6, 0));
}

#[test]
fn chunks_move_16_bytes_and_inputs_are_read_only() {
    assert_eq!(
        ["ld.global.nc.v4", "ld.global.v4", "st.global.v4"].map(|text| count("saxpy", text)),
        [1; 3]
    );
    assert_eq!(count("vec_add", "ld.global.nc"), 2);
}

#[test]
fn two_arrays_share_their_barriers_and_a_declared_block_is_constant() {
    assert_eq!(
        ["bar.sync", "%ntid", "call", "st.b32", "ld.b32"].map(|text| count("tiles", text)),
        [2, 0, 0, 0, 0]
    );
    assert_has(entry(&PTX, "tiles"), &[".reqntid 64", "ld.shared", "st.shared"]);
}

#[test]
fn loops_unroll_as_asked() {
    assert_eq!([count("by_five", "ex2."), count("whole", "ex2.")], [5, 100]);
}

#[test]
fn an_option_of_a_reference_leaves_no_null_test() {
    assert_eq!(count("padded", ", 0;\n\t// end inline asm"), 0);
    assert_eq!(count("padded", "selp.b64"), 0);
}

#[test]
fn a_grid_stride_loop_keeps_one_counter() {
    assert_has(entry(&PTX, "vec_add"), &["// begin inline asm\n\tmov.b64"]);
}

#[test]
fn halves_use_the_hardware() {
    assert_has(entry(&PTX, "halves"), &["add.rn.f16", "mul.rn.f16"]);
    let hopper = FIXTURE.builder().arch("sm_90").compile().unwrap();
    assert_has(entry(hopper.as_str(), "brain_halves"), &["add.rn.bf16", "mul.rn.bf16"]);
}

#[test]
fn an_ordered_update_has_its_fences() {
    let (before, after) = entry(&PTX, "ordered").split_once("atom.").unwrap();
    assert!(before.contains("fence.sc") && after.contains("fence.acq_rel"));
}

#[test]
fn a_reduction_has_one_barrier() {
    assert_eq!(count("total", "bar.sync"), 1);
}

#[test]
fn a_barrier_stays_for_a_thread_that_reads_on_a_dead_end_but_not_for_a_bounds_check() {
    let kernels = ["reads_for_ever", "prints_shared_text", "checks_between_phases"];
    assert_eq!(kernels.map(|kernel| count(kernel, "bar.sync")), [3, 3, 2]);
}

#[test]
fn a_choice_by_mask_stays_whole() {
    assert_eq!(["not.b32", "and.b32"].map(|text| count("choosing", text)), [0, 1]);
}

#[test]
fn a_stored_negation_changes_only_a_bit() {
    assert_eq!(["neg.f64", "xor.b64"].map(|text| count("negating", text)), [0, 1]);
}

#[test]
fn line_tables_place_library_code_at_the_users_line() {
    let number = PTX.lines().find_map(|line| line.strip_suffix(" \"src/lib.rs\""));
    let users = format!("\t.loc\t{} ", number.unwrap().trim_start_matches("\t.file\t"));
    let (before, _) = entry(&PTX, "ordered").split_once("atom.").unwrap();
    assert!(before.lines().rfind(|line| line.contains(".loc")).unwrap().starts_with(&users));
}

#[test]
fn libm_can_be_replaced() {
    let replaced = FIXTURE.builder().replace_libm(true).compile().unwrap();
    let body = |ptx, kernel| entry(ptx, kernel).matches("fma.rn.f32").count();
    assert!(body(&PTX, "own_exp") > 0 && body(&PTX, "libm_exp") == 0);
    assert_eq!(body(replaced.as_str(), "libm_exp"), body(&PTX, "own_exp"));
}

#[test]
fn the_text_is_ascii_with_line_tables_but_no_debug_target() {
    assert!(PTX.is_ascii());
    assert_has(&PTX, &["\n.target sm_75\n", "\t.loc\t"]);
}

#[test]
fn a_streaming_loop_gets_more_registers() {
    assert_eq!([count("naive_matmul", ".minnctapersm 4"), count("tiles", ".minnctapersm")], [1, 0]);
}

#[test]
fn line_tables_do_not_name_the_folder_of_the_build() {
    let ptx = Fixture::new("größe", DEVICE, &storing("1")).ptx();
    assert_has(&ptx, &[" \"src/lib.rs\""]);
}

#[test]
#[ignore = "needs ptxas"]
fn a_panic_costs_no_stack_and_at_most_8_registers_by_ptxas() {
    for arch in ["sm_75", "sm_90"] {
        let report = FIXTURE.builder().arch(arch).report().unwrap();
        let registers = |kernel: &str| {
            let (_, rest) = report.split_once(&format!("({kernel})\n  {arch}: ")).unwrap();
            let (count, rest) = rest.split_once(" registers, ").unwrap();
            assert!(rest.starts_with("0 bytes stack frame"), "{report}");
            count.parse::<u32>().unwrap()
        };
        for (with, without) in [("vec_add", "vec_add_unchecked"), ("asserting", "not_asserting")] {
            assert!(registers(with) <= registers(without) + 8, "{report}");
        }
    }
}
