//! The source of the benchmark's kernel crates, as modules of a host's own crate.
#![allow(
    unused,
    unreachable_pub,
    unfulfilled_lint_expectations,
    reason = "each module is the root of a `no_std` library too"
)]

#[path = "../../kernels/src/lib.rs"]
mod bench_kernels;
#[path = "../../corpus/held-out/src/lib.rs"]
mod corpus_held_out;
#[path = "../../corpus/tuned/src/lib.rs"]
mod corpus_tuned;
#[path = "../../../gpu-kernels/src/lib.rs"]
mod gpu_kernels;
#[path = "../../../tests/math/kernels/src/lib.rs"]
mod math_kernels;

use math_kernels::Function;

// A debug build has overflow checks, so there is nothing to compare.
#[cfg(not(debug_assertions))]
warpsmith::compile_kernels!();

/// The PTX of all the kernels, with the paths that they have in their own crates. A debug build has none.
pub fn ptx() -> Option<String> {
    let ptx = warpsmith::__private::Table::ptx_of(module_path!())?;
    // The runtime would compare the path of a static's file, which is spelt otherwise here.
    Some(
        ptx.replace(concat!("\"", module_path!(), "::"), "\"").replace("\"place\":", "\"unused\":"),
    )
}
