//! Compares generated programs on a device with native Rust. `WARPSMITH_DEVICE` chooses the device.

mod build;
mod bundle;

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::{Parser, Subcommand};

use crate::build::Workshop;
use crate::bundle::{Bundle, Tally};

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
            bundles.iter().try_for_each(|file| Bundle::read(file)?.check(&mut tally))?;
        }
        None => generate(&options, &mut tally)?,
    }
    println!("{tally}");
    ensure!(tally.failed == 0, "to run one program alone, pass `--seed N --count 1`");
    Ok(())
}

fn generate(options: &Options, tally: &mut Tally) -> Result<()> {
    let workshop = Workshop::open()?;
    let (start, batch) = (u64::from(options.seed), options.batch.get());
    let end = start + u64::from(options.count);
    for first in (start..end).step_by(batch) {
        let seeds = first..end.min(first.saturating_add(batch as u64));
        eprintln!("seeds {seeds:?}");
        let bundle = workshop.build(seeds.clone())?;
        if let Some(folder) = &options.save {
            bundle.write(folder, &format!("seeds-{}-{}.json", seeds.start, seeds.end - 1))?;
        }
        bundle.check(tally)?;
    }
    Ok(())
}
