//! `cargo xtask bench --build-times`: the compiler's own speed, on the benchmark's kernel crate.

mod checkout;
mod cost;
pub(crate) mod edits;
mod growth;

use std::io::{self, Write};
use std::path::Path;

use anyhow::{Result, ensure};

use self::checkout::Checkout;
use self::cost::Cost;
use self::growth::AXES;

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
        let (moved, unchanged) = (plain.move_lines_and_build()?, plain.build()?);
        rounds.push([nvcc, edit, moved, unchanged, plain.cargo_check()?, large.edit_and_build()?]);
    }
    let [nvcc, edit, moved, unchanged, check, many] =
        std::array::from_fn(|step| Cost::median(rounds.iter().map(|round| round[step])));

    let [kernels, all] = [&plain, &large].map(|at| at.kernels().map(|all| all.len()));
    let (kernels, all) = (kernels?, all?);
    write!(
        io::stdout(),
        "| Median of {ROUNDS} | Seconds | CPU seconds | Peak MB |\n|---|--:|--:|--:|\n\
         | `nvcc -O3 -ptx` on the {kernels} twins, as one file | {nvcc} |\n\
         | Edit one of {kernels} kernels, then build PTX | {edit} |\n\
         | Edit one of {all} kernels, then build PTX | {many} |\n\
         | Move every line of the {kernels} kernels, then build PTX | {moved} |\n\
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
    report_growth(&plain)?;
    ensure!(reproducible, "builds in two folders gave different PTX");
    Ok(writeln!(io::stdout(), "Builds in two folders gave the same PTX.")?)
}

/// Prints the cost of each axis at two sizes. It overwrites the kernel crate of the `checkout`.
fn report_growth(checkout: &Checkout) -> Result<()> {
    let mut out = io::stdout();
    writeln!(out, "| What grows | Size | CPU seconds | At {FACTOR} times the size | Ratio |")?;
    writeln!(out, "|---|--:|--:|--:|--:|")?;
    for axis in &AXES {
        let cost = |size| checkout.replace_and_build(&axis.source(size)).map(|it| it.cpu_seconds);
        let (name, size) = (axis.name, axis.size);
        let (small, large) = (cost(size)?, cost(FACTOR * size)?);
        writeln!(out, "| {name} | {size} | {small:.2} | {large:.2} | {:.1} |", large / small)?;
    }
    Ok(writeln!(out)?)
}
