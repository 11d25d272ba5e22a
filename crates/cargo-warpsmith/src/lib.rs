//! The `cargo warpsmith` command. This library is shared with Warpsmith's own `xtask`, and is not
//! a stable interface.

mod build;
mod doctor;
mod driver;
mod init;
mod libcuda;
mod new;
mod same_crate;
mod source;
mod wrap;

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::{Command, ExitCode};

use anyhow::Result;
use clap::Parser;

#[doc(hidden)]
pub use crate::{build::BuildOptions, new::create as new_project, wrap::exec};

/// Starts, builds, tests and runs projects with Warpsmith kernels.
#[derive(Parser)]
#[command(name = "cargo-warpsmith", bin_name = "cargo warpsmith", version)]
enum Task {
    /// Make a project with a kernel, a program that launches it, and a test.
    New {
        /// A new or empty folder.
        dir: PathBuf,
        /// Put the kernels in a `no_std` crate of their own, which a build script compiles.
        #[arg(long)]
        kernel_crate: bool,
    },
    /// Add Warpsmith to a package that exists.
    Init {
        /// The package's folder.
        #[arg(default_value = ".")]
        dir: PathBuf,
    },
    /// Compile kernels to PTX.
    Build {
        /// The folder of a crate that has kernels, or of a workspace that has such crates.
        #[arg(default_value = ".")]
        dir: PathBuf,
        /// The file to write [default: target/ptx/CRATE.ptx].
        #[arg(short, long, value_name = "FILE")]
        output: Option<PathBuf>,
        #[command(flatten)]
        options: BuildOptions,
    },
    /// `cargo test`, on the emulator with all its checks on.
    #[command(override_usage = "cargo warpsmith test [--libcuda[=FILE]] [ARGUMENTS FOR CARGO]...")]
    Test(wrap::Options),
    /// `cargo run`, or any program, on the emulator with all its checks on.
    #[command(
        override_usage = "cargo warpsmith run [--libcuda[=FILE]] [ARGUMENTS FOR CARGO]...\n       \
                                cargo warpsmith run [--libcuda[=FILE]] --exec PROGRAM [ARGUMENTS]..."
    )]
    Run(wrap::Options),
    /// Check the toolchain, rust-src, the driver and the GPU, and say how to fix each.
    Doctor,
}

#[doc(hidden)]
pub fn main() -> ExitCode {
    let mut args: Vec<OsString> = env::args_os().collect();
    // Cargo repeats the name of the subcommand.
    if args.get(1).is_some_and(|first| first == "warpsmith") {
        args.remove(1);
    }
    let wraps = args.get(1).is_some_and(|task| task == "test" || task == "run");
    let passed = if wraps { wrap::take_passed(&mut args) } else { wrap::Passed::default() };
    exit_code(match Task::parse_from(args) {
        Task::New { dir, kernel_crate } => new::create(&dir, kernel_crate),
        Task::Init { dir } => init::run(&dir),
        Task::Build { dir, output, options } => build::run(&dir, output, &options),
        Task::Test(options) => wrap::run("test", options, passed),
        Task::Run(options) => wrap::run("run", options, passed),
        Task::Doctor => doctor::run(),
    })
}

/// Shows the error, if there is one.
#[doc(hidden)]
pub fn exit_code(result: Result<()>) -> ExitCode {
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

/// The cargo that started this program, or else the one on the PATH.
fn cargo() -> Command {
    Command::new(env::var_os("CARGO").unwrap_or("cargo".into()))
}
