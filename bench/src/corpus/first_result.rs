//! How long a program waits for its first results when the driver has nothing in its cache.
//!
//! The driver reads `CUDA_CACHE_DISABLE` once, so each measurement is a new process of this program.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;
use std::{env, fmt, fs};

use anyhow::{Context, Result, ensure};
use warpsmith::Device;

use super::{HALVES, Half};
use crate::Args;
use crate::rig::Rig;
use crate::timing::Side;
use crate::twins::{self, Twins};

/// Each round starts two processes, which takes seconds.
const MOST_ROUNDS: u16 = 3;

/// What the benchmark tells the process that it starts.
#[derive(clap::Args)]
pub(crate) struct Child {
    /// Only load this half, and print the seconds to its first result and to its last.
    #[arg(long, hide = true)]
    pub(crate) load_half: Option<String>,
    /// Load this PTX of the half's twins, and not its kernels.
    #[arg(long, hide = true, requires = "load_half")]
    load_twins: Option<PathBuf>,
}

pub(crate) struct Waits {
    half: &'static Half,
    /// The median seconds to the first kernel's result and to the last's: Rust's, then the twins'.
    seconds: [[f64; 2]; 2],
}

pub(crate) fn measure(half: &'static Half, args: &Args) -> Result<Waits> {
    let dir = tempfile::tempdir().context("cannot make a folder for nvcc")?;
    let twins = twins::build(half.twins, &twins::PTX_FLAGS, dir.path())?;
    let mut runs = [Vec::new(), Vec::new()];
    for round in 0..usize::from(args.rounds.min(MOST_ROUNDS)) {
        for side in [round % 2, 1 - round % 2] {
            runs[side].push(spawn(half, args, [None, Some(twins.as_path())][side])?);
        }
    }
    let seconds = runs.map(|mut runs| {
        [0, 1].map(|goal| {
            runs.sort_by(|a, b| a[goal].total_cmp(&b[goal]));
            runs[runs.len() / 2][goal]
        })
    });
    Ok(Waits { half, seconds })
}

fn spawn(half: &Half, args: &Args, twins: Option<&Path>) -> Result<[f64; 2]> {
    let mut command = Command::new(env::current_exe()?);
    command.env("CUDA_CACHE_DISABLE", "1").args(["--load-half", half.name]);
    command.args(args.general.then_some("--general"));
    for file in &args.ptx {
        command.arg("--ptx").arg(file);
    }
    if let Some(file) = twins {
        command.arg("--load-twins").arg(file);
    }
    let output = command.output().context("cannot start the benchmark again")?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr).trim());
    let text = String::from_utf8(output.stdout)?;
    let (first, last) = text.trim().split_once(' ').context("the process printed no times")?;
    Ok([first.parse()?, last.parse()?])
}

/// Loads one side's PTX, and waits for each kernel in turn at its small size.
pub(crate) fn child(name: &str, args: &Args) -> Result<()> {
    let half = HALVES.iter().find(|half| half.name == name);
    let half = half.with_context(|| format!("no half is named `{name}`"))?;
    let twins = args.child.load_twins.as_ref().map(fs::read_to_string).transpose()?;
    let mut rig = Rig::new(Device::auto()?, &args.ptx, args.edit(), None, 0)?;
    rig.only = Some(if twins.is_some() { Side::Cuda } else { Side::Rust });
    // The context and its first allocation are not timed.
    rig.device.upload(&[0_u32])?.to_vec()?;

    let start = Instant::now();
    // SAFETY: the parent process passes what nvcc has just written.
    let module = twins.map(|ptx| unsafe { rig.device.load_ptx(&ptx) }).transpose()?;
    rig.twins = module.map(Twins::of);
    let mut first = None;
    for case in half.cases {
        (case.run)(&rig).context(case.name)?;
        first.get_or_insert(start.elapsed());
    }
    let [first, last] = [first.unwrap_or_default(), start.elapsed()].map(|it| it.as_secs_f64());
    Ok(writeln!(io::stdout(), "{first} {last}")?)
}

pub(crate) fn table(rows: &[Waits], f: &mut fmt::Formatter<'_>) -> fmt::Result {
    if !rows.is_empty() {
        writeln!(
            f,
            "\n| From loading PTX, with no cache | Rust, s | nvcc, s | Rust / nvcc |\n|---|--:|--:|--:|"
        )?;
    }
    for Waits { half, seconds: [rust, cuda] } in rows {
        for (index, goal) in ["the first result", "a result of every kernel"].iter().enumerate() {
            let (name, rust, cuda) = (half.name, rust[index], cuda[index]);
            writeln!(f, "| `{name}`, to {goal} | {rust:.3} | {cuda:.3} | {:.3} |", rust / cuda)?;
        }
    }
    Ok(())
}
