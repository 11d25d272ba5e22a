//! Compares generated programs on a device with native Rust. `WARPSMITH_DEVICE` chooses the device.

mod barriers;
mod batches;
mod build;
mod bundle;
mod generator;
mod indices;
mod kind;
mod tally;
mod values;

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};

use crate::bundle::Bundle;
use crate::kind::Kind;
use crate::tally::Tally;

/// Compares generated programs on a device with native Rust
#[derive(Parser)]
#[command(args_conflicts_with_subcommands = true)]
struct Options {
    #[command(subcommand)]
    command: Option<Command>,
    /// The generator
    #[arg(long, default_value = "values")]
    kind: Kind,
    /// The first seed
    #[arg(long, default_value_t = 0)]
    seed: u32,
    /// The number of programs [default: 2000 of values, or 500]
    #[arg(long, value_parser = clap::value_parser!(u32).range(1..))]
    count: Option<u32>,
    /// The number of programs in one module [default: 100 of values, 50 of indices, 25 of barriers]
    #[arg(long)]
    batch: Option<NonZeroUsize>,
    /// The number of modules to work on at once [default: the number of cores]
    #[arg(long)]
    jobs: Option<NonZeroUsize>,
    /// Also writes each module and its native results to this folder, for `check`
    #[arg(long, value_name = "FOLDER")]
    save: Option<PathBuf>,
}

#[derive(Subcommand)]
enum Command {
    /// Runs the bundles that --save wrote; needs no Rust toolchain
    Check {
        /// The bundles' files
        #[arg(required = true)]
        bundles: Vec<PathBuf>,
    },
    /// Prints one program
    Show {
        /// Its seed
        seed: u32,
        /// Its generator
        #[arg(long, default_value = "values")]
        kind: Kind,
    },
}

fn main() -> Result<ExitCode> {
    let options = Options::parse();
    let mut tally = Tally::default();
    match &options.command {
        Some(Command::Show { seed, kind }) => {
            print!("{}", kind.source(u64::from(*seed)..u64::from(*seed) + 1));
            return Ok(ExitCode::SUCCESS);
        }
        Some(Command::Check { bundles }) => {
            for file in bundles {
                let bundle = Bundle::read(file)?;
                tally.add(Tally::of_batch(file.display(), bundle.programs(), || bundle.check()));
            }
        }
        None => tally = batches::run(&options)?,
    }
    println!("{tally}");
    if tally.failed > 0 {
        eprintln!("to run one program alone, pass its `--kind` and `--seed N --count 1`");
        return Ok(ExitCode::FAILURE);
    }
    Ok(ExitCode::SUCCESS)
}
