//! Times Warpsmith's kernels against their CUDA C twins. See `docs/performance.md`.

mod against_rayon;
mod cases;
mod chart;
mod check;
mod contest;
mod corpus;
mod limits;
mod ops;
mod overheads;
mod report;
mod rig;
mod timing;
mod twins;

use std::cell::LazyCell;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, anyhow, ensure};
use clap::Parser;
use warpsmith::{Device, DeviceKind};

use crate::cases::{CASES, Case};
use crate::corpus::{HALVES, Half, first_result};
use crate::limits::Limits;
use crate::ops::{Arena, OPERATIONS};
use crate::overheads::OVERHEADS;
use crate::report::{Report, Rows};
use crate::rig::Rig;
use crate::twins::Twins;

/// Times safe Rust kernels against their CUDA C twins, which nvcc compiles on the spot.
///
/// With no GPU it times nothing, and checks each Rust kernel at a small size on the emulator.
/// WARPSMITH_DEVICE chooses the device, and NVCC names nvcc if it is not on the PATH.
#[derive(Parser)]
#[command(name = "warpsmith-bench")]
struct Args {
    /// Run only the rows whose names contain one of these words. The corpus runs only when
    /// named: `corpus`, `corpus_tuned`, `corpus_held_out` or a kernel's whole name. So does its time
    /// to load: `first_result`, `first_result_tuned` or `first_result_held_out`. The word `rayon`, alone,
    /// times parallel iterators on the CPU.
    filters: Vec<String>,
    /// Time each side this often.
    #[arg(long, default_value_t = 31, value_parser = clap::value_parser!(u16).range(1..=1000))]
    rounds: u16,
    /// Use this output of `cargo xtask ptx` in place of the embedded PTX. The file is named after
    /// its crate, as in `gpu_kernels.ptx`.
    #[arg(long, value_name = "FILE")]
    ptx: Vec<PathBuf>,
    /// Launch each kernel's general entry, as hosts other than Warpsmith's do, and never its fitted one.
    #[arg(long)]
    general: bool,
    /// Use the same kernels as `compile_kernels!` compiles them, in place of the kernel crates' PTX.
    #[arg(long, conflicts_with_all = ["general", "ptx"])]
    same_crate: bool,
    /// Write bench.md and bench.svg to this folder.
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    child: first_result::Child,
}

impl Args {
    fn edit(&self) -> fn(String) -> String {
        if self.same_crate {
            return |_| bench_same_crate::ptx().expect("`run` has checked this");
        }
        // The runtime ignores a key of the manifest that it does not know.
        if self.general { |ptx| ptx.replace("\"fitted\":", "\"unused\":") } else { |ptx| ptx }
    }

    fn wants(&self, name: &str) -> bool {
        self.filters.is_empty() || self.filters.iter().any(|filter| name.contains(filter))
    }

    /// The rows that are selected in a half of the corpus.
    fn rows_of(&self, half: &Half) -> Vec<&'static Case> {
        let wanted = |case: &&Case| self.filters.iter().any(|filter| half.selects(filter, case));
        half.cases.iter().filter(wanted).collect()
    }

    /// The selected `cases`, and then those of the corpus.
    fn with_corpus<'a>(&self, cases: &[&'a Case]) -> Vec<&'a Case> {
        let mut all = cases.to_vec();
        for half in &HALVES {
            all.extend(self.rows_of(half));
        }
        all
    }
}

fn main() -> ExitCode {
    match run(&Args::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

/// The names of the rows outside the corpus.
fn row_names() -> Vec<&'static str> {
    let mut names: Vec<_> =
        CASES.iter().map(|case| case.name).chain(OVERHEADS.map(|(name, _)| name)).collect();
    names.extend(OPERATIONS.iter().map(|(name, _)| name));
    names
}

fn run(args: &Args) -> Result<()> {
    if let Some(half) = &args.child.load_half {
        return first_result::child(half, args);
    }
    ensure!(
        !args.same_crate || bench_same_crate::ptx().is_some(),
        "`--same-crate` needs a release build"
    );
    if args.filters == [against_rayon::NAME] {
        return against_rayon::run(args.rounds.into());
    }
    let names = row_names();
    for filter in &args.filters {
        let in_half = |half: &Half| {
            half.selects_first_result(filter)
                || half.cases.iter().any(|case| half.selects(filter, case))
        };
        ensure!(
            names.iter().any(|name| name.contains(filter)) || HALVES.iter().any(in_half),
            "no row's name contains `{filter}`; the rows are {}, corpus_tuned, corpus_held_out, \
             each kernel of those two, and first_result",
            names.join(", ")
        );
    }
    let cases: Vec<_> = CASES.iter().filter(|case| args.wants(case.name)).collect();
    let device = Device::auto()?;
    if device.info().kind == DeviceKind::Cuda {
        time(args, device, &cases)
    } else {
        check(args, device, &args.with_corpus(&cases))
    }
}

fn check(args: &Args, device: Device, cases: &[&Case]) -> Result<()> {
    ensure!(args.out.is_none(), "`--out` needs a GPU: nothing is timed on {device}");
    ensure!(
        !cases.is_empty(),
        "launches, loads, copies and the library's operations are only timed, which needs a GPU"
    );
    eprintln!("{device} is not a GPU, so the Rust kernels are checked and nothing is timed");
    let rig = Rig::new(device, &args.ptx, args.edit(), None, 0)?;
    for case in cases {
        (case.run)(&rig).context(case.name)?;
        writeln!(io::stdout(), "{}: PASSED", case.name)?;
    }
    Ok(())
}

fn time(args: &Args, device: Device, cases: &[&Case]) -> Result<()> {
    let twins = Twins::compile(&device, args.with_corpus(cases).iter().map(|case| case.twin))?;
    let rounds = args.rounds.into();
    let mut report = Report::new(&device, &twins.compiler, Limits::of(&device)?, rounds);
    let rig = Rig::new(device, &args.ptx, args.edit(), Some(twins), rounds)?;
    let mut failed = Vec::new();
    report.kernels = time_kernels(&rig, cases, &mut failed);
    for half in &HALVES {
        report.corpus.push((half.name, time_kernels(&rig, &args.rows_of(half), &mut failed)));
        if args.filters.iter().any(|filter| half.selects_first_result(filter)) {
            let waits =
                attempt(half.first_result, &mut failed, || first_result::measure(half, args));
            report.first_results.extend(waits);
        }
    }
    for (name, run) in OVERHEADS.into_iter().filter(|(name, _)| args.wants(name)) {
        report.overheads.extend(attempt(name, &mut failed, || run(&rig)).into_iter().flatten());
    }
    let arena = LazyCell::new(|| Arena::new(&rig.device, rounds));
    for &(name, run) in OPERATIONS.iter().filter(|(name, _)| args.wants(name)) {
        let rows = || arena.as_ref().map_err(|error| anyhow!("{error:#}")).and_then(run);
        report.operations.extend(attempt(name, &mut failed, rows).into_iter().flatten());
    }
    write!(io::stdout(), "{}", report.markdown())?;
    ensure!(failed.is_empty(), "these failed, and have no row: {}", failed.join(", "));
    args.out.as_deref().map_or(Ok(()), |dir| report.write(dir))
}

fn time_kernels(rig: &Rig, cases: &[&Case], failed: &mut Vec<&'static str>) -> Rows {
    let row = |case: &&Case| Some((case.name, attempt(case.name, failed, || (case.run)(rig))??));
    cases.iter().filter_map(row).collect()
}

/// Runs one row. If it fails, its name joins `failed`, and the other rows can still run.
fn attempt<T>(
    name: &'static str,
    failed: &mut Vec<&'static str>,
    run: impl FnOnce() -> Result<T>,
) -> Option<T> {
    eprintln!("Timing {name}");
    let result = run().inspect_err(|error| eprintln!("error: {name}: {error:#}"));
    failed.extend(result.is_err().then_some(name));
    result.ok()
}
