//! Compares generated programs on a device with native Rust. `WARPSMITH_DEVICE` chooses the device.

mod batches;
mod build;
mod bundle;
mod tally;

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::{Parser, Subcommand};

use crate::bundle::Bundle;
use crate::tally::Tally;

/// Compares generated programs on a device with native Rust
#[derive(Parser)]
#[command(args_conflicts_with_subcommands = true)]
struct Options {
    #[command(subcommand)]
    command: Option<Command>,
    /// The first seed
    #[arg(long, default_value_t = 0)]
    seed: u32,
    /// The number of programs
    #[arg(long, default_value_t = 2000, value_parser = clap::value_parser!(u32).range(1..))]
    count: u32,
    /// The number of programs in one module
    #[arg(long, default_value = "100")]
    batch: NonZeroUsize,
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
        seed: u64,
    },
}

fn main() -> Result<()> {
    let options = Options::parse();
    let mut tally = Tally::default();
    match &options.command {
        Some(Command::Show { seed }) => {
            print!("{}", fuzz_generator::programs([*seed]));
            return Ok(());
        }
        Some(Command::Check { bundles }) => {
            for file in bundles {
                tally.add(Bundle::read(file)?.check()?);
            }
        }
        None => tally = batches::run(&options)?,
    }
    println!("{tally}");
    ensure!(tally.failed == 0, "to run one program alone, pass `--seed N --count 1`");
    Ok(())
}
