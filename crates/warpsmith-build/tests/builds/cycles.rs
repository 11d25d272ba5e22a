//! Build scripts that lead back to themselves, and others that only nest.

use std::path::Path;
use std::process::{self, Command};
use std::{env, fs};

use warpsmith_build::Builder;

use crate::fixture::{Fixture, assert_has, script_running};

const TEST: &str = "cycles::a_cycle_is_an_error_and_other_nesting_works";

/// What every fixture's build script does: it lints the crate that its `plan` names. The plan's
/// later lines are options.
fn act_as_script(plan: &str) -> ! {
    // Whatever the builder does, the scripts stop after a few runs.
    let counter = env::var("CYCLE_TEST_RUNS").unwrap();
    let runs = fs::read_to_string(&counter).unwrap_or_default() + "x";
    assert!(runs.len() < 6, "the builds go on without end");
    fs::write(&counter, runs).unwrap();
    println!("cargo::rerun-if-changed=plan");

    let mut builder = Builder::new(plan.lines().next().unwrap());
    if plan.contains("one folder") {
        builder = builder.target_dir(Path::new(&counter).with_file_name("gpu"));
    }
    let is_skipped = plan.contains("host only") && env::var("TARGET").unwrap().contains("nvptx");
    if !is_skipped && let Err(error) = builder.clippy() {
        eprintln!("{error}");
        process::exit(1);
    }
    process::exit(0)
}

/// Builds the package `a` of a workspace that also has `b`, which depends on `b_needs`, and `c`.
/// Returns whether that worked, what cargo printed, and how many times the scripts ran.
fn build(plans: &[(&str, &str)], b_needs: &str, script_end: &str) -> (bool, String, usize) {
    let fixture = Fixture::new("cycle", "", "");
    fixture.write("Cargo.toml", "[workspace]\nresolver = '3'\nmembers = ['a', 'b', 'c']");
    for (name, needs) in [("a", ""), ("b", b_needs), ("c", "")] {
        fixture.package(name, name, &format!("[dependencies]\n{needs}"), "#![no_std]\n");
    }
    for (name, plan) in plans {
        fixture.write(&format!("{name}/plan"), plan);
        fixture.write(&format!("{name}/build.rs"), &(script_running(TEST) + script_end));
    }
    let output = Command::new("timeout")
        .args(["120", env!("CARGO"), "build", "--package=a", "--target-dir=target"])
        .current_dir(&fixture.0)
        .env("CYCLE_TEST_RUNS", fixture.0.join("runs"))
        .output()
        .unwrap();
    let runs = fs::read_to_string(fixture.0.join("runs")).unwrap().len();
    (output.status.success(), String::from_utf8_lossy(&output.stderr).into_owned(), runs)
}

#[test]
fn a_cycle_is_an_error_and_other_nesting_works() {
    if let Ok(plan) = fs::read_to_string("plan") {
        act_as_script(&plan);
    }
    // The first makes a script look as a user's plain one does, and the second as if it branched.
    let (plain, branching) = ("\n// Builder::new(…)", "\n// if … { Builder::new(…) }");
    let on_a = "a.path = '../a'";
    for (plans, b_needs, script_end, expected_runs) in [
        (&[("a", ".")][..], "", plain, 1),
        (&[("a", ".")], "", branching, 2),
        (&[("a", "../b")], on_a, plain, 1),
        (&[("a", "../b")], on_a, branching, 2),
        (&[("a", "../b"), ("b", "../a")], "", plain, 3),
        (&[("a", "../b\none folder"), ("b", "../a\none folder")], "", plain, 3),
    ] {
        let (worked, log, runs) = build(plans, b_needs, script_end);
        assert_has(&log, &["is part of a cycle", "cycle/a` ->", "crate of their own"]);
        assert_eq!((worked, runs), (false, expected_runs), "{plans:?}: {log}");
    }
    for plans in [
        &[("a", ".\nhost only")][..],
        &[("a", "../b"), ("b", "../c")],
        &[("a", "../b\none folder"), ("b", "../c\none folder")],
    ] {
        let (worked, log, runs) = build(plans, "", branching);
        assert_eq!((worked, runs), (true, 2), "{plans:?}: {log}");
    }
}
