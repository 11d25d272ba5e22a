//! Programs that must not compile. In each file of `refused/`, a comment `//~ text` asks for an error with
//! that text, whose place in rustc's JSON is that line. No other line may have an error.

use serde_json::Value;

use crate::scratch::{Scratch, succeed};

/// The errors that rustc prints for `source`, each with its line and its text.
pub(crate) fn errors(scratch: &Scratch, source: &str) -> Vec<(u64, String)> {
    let output = scratch
        .rustc("app", source)
        .args(["--crate-type=rlib", "--error-format=json"])
        .output()
        .unwrap();
    assert!(!output.status.success());
    let messages = String::from_utf8(output.stderr).unwrap();
    let error = |line: &str| {
        let message: Value = serde_json::from_str(line).unwrap_or_else(|_| panic!("{messages}"));
        let primary =
            message["spans"].as_array()?.iter().find(|span| span["is_primary"] == true)?;
        let text = message["rendered"].as_str()?;
        // Errors quote the source, comment and all.
        let said =
            Vec::from_iter(text.lines().map(|line| line.split("//~").next().unwrap_or(line)))
                .join("\n");
        (!said.contains("the errors are above")).then_some((primary["line_start"].as_u64()?, said))
    };
    messages.lines().filter_map(error).collect()
}

fn check(source: &str) {
    let scratch = Scratch::new();
    scratch.library(
        include_str!("../refused/other.rs"),
        &["-Cembed-bitcode=no", "--remap-path-prefix=other.rs=/registry/other.rs"],
    );
    let errors = errors(&scratch, source);
    let wanted = source
        .lines()
        .zip(1..)
        .filter_map(|(line, number)| Some((number, line.split_once("//~ ")?.1)));
    let wanted = Vec::from_iter(wanted);
    let all = Vec::from_iter(errors.iter().map(|it| it.1.as_str())).join("\n");
    let is_missing = |&&(line, text): &&(u64, &str)| {
        !errors.iter().any(|it| it.0 == line && it.1.contains(text))
    };
    let missing = Vec::from_iter(wanted.iter().filter(is_missing));
    assert!(missing.is_empty(), "{all}\nno error for {missing:?}");
    for (line, error) in &errors {
        assert!(wanted.iter().any(|it| it.0 == *line), "nothing asks for:\n{error}");
    }
}

macro_rules! files {
    ($($name:ident),*) => {$(
        #[test]
        fn $name() {
            check(include_str!(concat!("../refused/", stringify!($name), ".rs")));
        }
    )*};
}
files!(captures, chains, host_only, borrows, types, pointers, shared_pointers);

#[test]
fn a_call_that_needs_the_host_shows_the_chain_of_calls() {
    let source = "warpsmith::compile_kernels!();
        #[inline(never)] fn inner() -> u32 { std::process::id() }
        fn outer() -> u32 { inner() + 1 }
        #[warpsmith::kernel] fn k(out: warpsmith::gpu::Slot<u32>) { out.set(outer()) }";
    let [(2, error)] = &errors(&Scratch::new(), source)[..] else { panic!() };
    for part in ["`std::process::id`", "called from app.rs:3:", "called from app.rs:4:"] {
        assert!(error.contains(part), "{error}");
    }
}

#[test]
fn a_type_error_is_shown_once() {
    let source = "warpsmith::compile_kernels!();\n#[warpsmith::kernel] fn k() { let _: u8 = 1.0; }";
    let errors = errors(&Scratch::new(), source);
    assert!(
        matches!(&errors[..], [(2, error)] if error.contains("mismatched types")),
        "{errors:?}"
    );
}

#[test]
fn a_call_of_a_kernel_gets_one_error() {
    let source = "warpsmith::compile_kernels!();\n#[warpsmith::kernel] fn k(_: u8, _: u8) {}\npub fn f() { k(1, 2); }";
    let errors = errors(&Scratch::new(), source);
    assert!(
        matches!(&errors[..], [(3, error)] if error.contains("move its body to a function")),
        "{errors:?}"
    );
}

#[test]
fn a_warning_of_the_compilers_is_shown_at_its_line() {
    let source = "use warpsmith::prelude::*; warpsmith::compile_kernels!();\n#[kernel] fn k(out: Slot<u32>) { out.set(thread::rank()) }";
    let scratch = Scratch::new();
    let output = succeed(scratch.rustc("app", source).arg("--crate-type=rlib"));
    let printed = String::from_utf8(output.stderr).unwrap();
    assert!(
        printed.starts_with("warning: `Slot::set`") && printed.contains("app.rs:2:"),
        "{printed}"
    );
}

#[test]
fn a_barrier_in_a_precompiled_function_is_refused() {
    let source =
        "warpsmith::compile_kernels!();\n#[warpsmith::kernel] unsafe fn k() { other::waits() }";
    for level in ["-Copt-level=0", "-Copt-level=3"] {
        let scratch = Scratch::new();
        scratch.library(include_str!("../refused/other.rs"), &[level, "-Cembed-bitcode=yes"]);
        let errors = errors(&scratch, source);
        let is_it = |text: &str| {
            text.contains("`other::waits` was compiled for the host") && text.contains("#[inline]")
        };
        assert!(matches!(&errors[..], [(2, error)] if is_it(error)), "{errors:?}");
    }
}
