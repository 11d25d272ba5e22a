//! `cargo xtask bench --build-times`: the compiler's own speed, on the benchmark's kernel crate.

mod checkout;
mod cost;

use std::io::{self, Write};
use std::path::Path;

use anyhow::{Result, ensure};

use self::checkout::Checkout;
use self::cost::Cost;

const ROUNDS: usize = 5;
const FACTOR: usize = 10;

/// Prints the figures as Markdown. It works on copies of the repository at `root`.
pub(crate) fn report(root: &Path) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let plain = Checkout::copy(root, scratch.path().join("plain"))?;
    let large = Checkout::copy(root, scratch.path().join("somewhere/else"))?;
    // First, so that a missing nvcc costs no wait.
    plain.nvcc()?;

    eprintln!("Building in two folders");
    plain.build()?;
    large.build()?;
    let reproducible = plain.ptx()? == large.ptx()?;
    large.multiply(FACTOR)?;
    large.build()?;
    plain.cargo_check()?;

    let mut rounds = Vec::new();
    for round in 1..=ROUNDS {
        eprintln!("Round {round} of {ROUNDS}");
        let (nvcc, edit) = (plain.nvcc()?, plain.edit_and_build()?);
        rounds.push([nvcc, edit, plain.build()?, plain.cargo_check()?, large.edit_and_build()?]);
    }
    let [nvcc, edit, unchanged, check, many] =
        std::array::from_fn(|step| Cost::median(rounds.iter().map(|round| round[step])));

    let [kernels, all] = [&plain, &large].map(|at| at.kernels().map(|all| all.len()));
    let (kernels, all) = (kernels?, all?);
    write!(
        io::stdout(),
        "| Median of {ROUNDS} | Seconds | CPU seconds | Peak MB |\n|---|--:|--:|--:|\n\
         | `nvcc -O3 -ptx` on the {kernels} twins, as one file | {nvcc} |\n\
         | Edit one of {kernels} kernels, then build PTX | {edit} |\n\
         | Edit one of {all} kernels, then build PTX | {many} |\n\
         | Build PTX with no change | {unchanged} |\n\
         | `cargo check` with no change | {check} |\n\n\
         | Ratio | Measured |\n|---|--:|\n\
         | Edit over nvcc | {:.2} |\n\
         | No change, less `cargo check`, over nvcc | {:.2} |\n\
         | {FACTOR} times the kernels: time | {:.1} |\n\
         | {FACTOR} times the kernels: memory | {:.1} |\n\n",
        edit.seconds / nvcc.seconds,
        (unchanged.seconds - check.seconds) / nvcc.seconds,
        many.seconds / edit.seconds,
        many.megabytes / edit.megabytes,
    )?;
    ensure!(reproducible, "builds in two folders gave different PTX");
    Ok(writeln!(io::stdout(), "Builds in two folders gave the same PTX.")?)
}
