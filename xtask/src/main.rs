//! The project's chores, run as `cargo xtask`.
#![forbid(unsafe_code)]

mod build_times;
mod workspace;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::{Command, ExitCode};

use anyhow::Result;
use cargo_warpsmith::{BuildOptions, exec, exit_code};
use clap::Parser;

use crate::workspace::Workspace;

/// Builds, runs and tests Warpsmith.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Write target/ptx/gpu_kernels.ptx, and build target/release/host with the PTX embedded.
    Build,
    /// Build, then run `host`.
    Run {
        /// The cargo profile to build `host` with.
        #[arg(long, default_value = "release")]
        profile: String,
        /// Arguments for `host`.
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        args: Vec<OsString>,
    },
    /// Run every test.
    Test {
        /// Arguments for `cargo test`.
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        args: Vec<OsString>,
    },
    /// Compile any kernel crate to PTX.
    Ptx {
        /// The folder of the crate's Cargo.toml.
        dir: PathBuf,
        /// The file to write.
        #[arg(short, long, value_name = "FILE")]
        output: PathBuf,
        #[command(flatten)]
        options: BuildOptions,
    },
    /// Build the benchmark as one file, target/bench/warpsmith-bench, and run it.
    Bench {
        /// Time the compiler against nvcc instead. This needs no GPU.
        #[arg(long, conflicts_with = "args")]
        build_times: bool,
        /// Time a rebuild of a one-file program against that of two crates. This needs no GPU.
        #[arg(long, conflicts_with_all = ["args", "build_times"])]
        edit_times: bool,
        /// Arguments for the benchmark.
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        args: Vec<OsString>,
    },
    /// Compare generated programs with native Rust.
    Fuzz {
        /// Arguments for the fuzzer; see `--help` after `--`.
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        args: Vec<OsString>,
    },
    /// Run clippy on the device crate and every kernel crate as they are built for the GPU.
    ClippyDevice,
}

fn main() -> ExitCode {
    exit_code(run(Task::parse()))
}

fn run(task: Task) -> Result<()> {
    let workspace = Workspace::read()?;
    match task {
        Task::Build => workspace.build_host("release").map(drop),
        Task::Run { profile, args } => {
            exec(Command::new(workspace.build_host(&profile)?).args(args))
        }
        Task::Test { args: _ } => {
            // Done here rather than by a build script, the sysroot's progress can be seen.
            workspace.write_example_ptx()?;
            // As typed, since clap drops the `--` that parts cargo's arguments from the tests'.
            let args = std::env::args_os().skip(2);
            exec(workspace.cargo().args(["test", "--workspace"]).args(args))
        }
        Task::Ptx { dir, output, options } => options.write(workspace.builder(dir), &output),
        Task::Bench { build_times: true, .. } => build_times::report(workspace.root()),
        Task::Bench { edit_times: true, .. } => build_times::edits::report(workspace.root()),
        Task::Bench { args, .. } => exec(Command::new(workspace.bundle_bench()?).args(args)),
        Task::Fuzz { args } => {
            exec(workspace.cargo().args(["run", "--package", "fuzz", "--"]).args(args))
        }
        Task::ClippyDevice => workspace.device_crates().try_for_each(|package| {
            eprintln!("Linting {} for the GPU", package.name);
            let builder = workspace.builder(package.manifest_path.with_file_name(""));
            builder.clippy()?;
            if !package.features.is_empty() {
                builder.features(package.features.keys()).clippy()?;
            }
            Ok(())
        }),
    }
}
