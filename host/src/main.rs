//! Runs Warpsmith's example kernels, on a GPU or on the emulator.
#![forbid(unsafe_code)]

mod array;
mod gpu;
mod npy;
mod options;
mod output;
mod picture;
mod programs;
mod report;

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::Parser;
use warpsmith::{Device, Selector};

use crate::gpu::Gpu;
use crate::programs::Program;
use crate::report::say;

/// Runs Warpsmith's example kernels.
///
/// With no command, lists the devices, then runs each program at a small size and checks it against
/// the CPU.
#[derive(Parser)]
#[command(version)]
struct Cli {
    /// Where kernels run: auto, cuda, cuda:N or emu [default: $WARPSMITH_DEVICE, or else auto].
    #[arg(long, global = true)]
    device: Option<Selector>,

    #[command(subcommand)]
    program: Option<Program>,
}

fn main() -> ExitCode {
    match run(Cli::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            // There is nowhere left to report a failure of this.
            let _ = writeln!(io::stderr(), "error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(cli: Cli) -> Result<()> {
    let device = cli.device.map_or_else(Device::auto, Device::open)?;
    say!("Using {device}")?;
    let gpu = Gpu::new(device);
    if let Some(program) = cli.program {
        return program.run(&gpu);
    }

    let mut failed = Vec::new();
    for name in programs::ALL {
        say!("")?;
        // Each program's defaults are its small size.
        let program = Cli::try_parse_from(["host", name])?.program;
        if let Some(Err(error)) = program.map(|program| program.run(&gpu)) {
            if !error.is::<report::Failed>() {
                say!("{name}: FAILED: {error:#}")?;
            }
            failed.push(name);
        }
    }
    ensure!(failed.is_empty(), "failed: {}", failed.join(", "));
    Ok(())
}
