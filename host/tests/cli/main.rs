//! Runs the `host` binary: on the emulator, or on the device that WARPSMITH_DEVICE names.

mod files;
mod images;
mod programs;

use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

use tempfile::TempDir;

fn host(args: &[&str]) -> Command {
    let mut host = Command::new(env!("CARGO_BIN_EXE_host"));
    host.env("WARPSMITH_DEVICE", env::var_os("WARPSMITH_DEVICE").unwrap_or("emu".into()));
    host.args(args);
    host
}

/// Runs `host`, which must succeed quietly, and returns its standard output.
#[track_caller]
fn succeed(host: &mut Command) -> String {
    let output = host.output().unwrap();
    let stdout = String::from_utf8(output.stdout).unwrap();
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && stderr.is_empty(), "{host:?}\n{stdout}{stderr}");
    stdout
}

/// Runs `host`, which must fail with an error, not a panic, that mentions `reason`.
#[track_caller]
fn refuse(host: &mut Command, reason: &str) {
    let output = host.output().unwrap();
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert!(matches!(output.status.code(), Some(1 | 2)), "{host:?}: {}\n{stderr}", output.status);
    assert!(stderr.starts_with("error: ") && stderr.contains(reason), "{host:?}\n{stderr}");
}

/// A folder for outputs, and another for inputs.
struct Scratch {
    inputs: TempDir,
    outputs: TempDir,
}

impl Scratch {
    fn new() -> Self {
        Self { inputs: TempDir::new().unwrap(), outputs: TempDir::new().unwrap() }
    }

    fn input(&self, name: &str, bytes: &[u8]) -> PathBuf {
        let path = self.inputs.path().join(name);
        fs::write(&path, bytes).unwrap();
        path
    }

    #[track_caller]
    fn refuse(&self, host: &mut Command, reason: &str) {
        refuse(host, reason);
        assert_eq!(fs::read_dir(self.outputs.path()).unwrap().count(), 0, "{host:?} left a file");
    }
}
