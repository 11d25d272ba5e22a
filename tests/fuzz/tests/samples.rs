//! Runs the fuzzer on a few programs of each kind.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::sync::{Mutex, PoisonError};

/// Returns whether the fuzzer succeeded, and all that it printed.
fn fuzz(configure: impl FnOnce(&mut Command) -> &mut Command) -> (bool, String) {
    // Runs that take turns use the same package, and so build its dependencies once.
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    let output = configure(&mut Command::new(env!("CARGO_BIN_EXE_fuzz"))).output().unwrap();
    let text = String::from_utf8_lossy(&[output.stderr, output.stdout].concat()).into_owned();
    (output.status.success(), text)
}

/// The number that the summary gives for `what`.
fn figure(report: &str, what: &str) -> usize {
    let mut figures = report.split(['(', ',', ')']).filter_map(|it| it.trim().split_once(' '));
    let found = figures.rfind(|(_, words)| *words == what);
    found.unwrap_or_else(|| panic!("no count of {what} in\n{report}")).0.parse().unwrap()
}

#[test]
fn value_programs_agree_with_native_rust() {
    let (passed, report) = fuzz(|it| it.args(["--count", "24"]));
    assert!(passed && report.contains("24 of 24 programs agree"), "{report}");
}

#[test]
fn a_value_program_finds_the_loads_that_llvm_merges_wrongly() {
    let one = ["--seed", "82", "--count", "1"];
    let (passed, report) =
        fuzz(|it| it.args(one).env("WARPSMITH_DISABLE_PASSES", "narrow-indices"));
    assert!(!passed && report.contains("rows differ"), "{report}");
    let (passed, report) = fuzz(|it| it.args(one));
    assert!(passed, "{report}");
}

#[test]
fn index_programs_agree_with_native_rust_and_notice_a_lax_guard() {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("fuzz-samples");
    let (passed, report) =
        fuzz(|it| it.args(["--kind", "indices", "--count", "12", "--save"]).arg(&folder));
    assert!(passed && report.contains("12 of 12 programs agree"), "{report}");
    let launches = figure(&report, "launches");
    for what in ["launches of a fitted entry", "launches that panic"] {
        assert!((launches / 8..launches * 7 / 8).contains(&figure(&report, what)), "{report}");
    }

    // A guard whose subtractions cannot fail lets through launches that are out of bounds.
    let bundle = fs::read_to_string(folder.join("indices-0-11.json")).unwrap();
    let lax = folder.join("lax.json");
    fs::write(&lax, bundle.replace(r#"[\"sub\","#, r#"[\"saturating_sub\","#)).unwrap();
    // A GPU would read out of bounds for real, so this is for the emulator.
    let (passed, report) = fuzz(|it| it.arg("check").arg(&lax).env("WARPSMITH_DEVICE", "emu"));
    assert!(!passed && report.contains("in the fitted entry"), "{report}");
}

#[test]
fn barrier_programs_are_refused_or_pass_the_checks() {
    let (passed, report) =
        fuzz(|it| it.args(["--kind", "barriers", "--seed", "26", "--count", "10"]));
    assert!(figure(&report, "accepted") >= 3 && figure(&report, "refused") >= 1, "{report}");
    assert!(passed, "{report}");
}

#[test]
fn a_batch_that_does_not_build_fails_and_the_run_goes_on() {
    let (passed, report) = fuzz(|it| {
        it.args(["--kind", "barriers", "--count", "4", "--batch", "2", "--jobs", "1"]);
        it.env("RUSTC", "no-such-rustc")
    });
    assert!(!passed, "{report}");
    for words in ["seeds 0 to 1: ", "seeds 2 to 3: ", "no-such-rustc", "0 of 4 programs agree"] {
        assert!(report.contains(words), "{report}");
    }
}
