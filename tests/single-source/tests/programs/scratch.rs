//! Runs rustc in a folder of its own.

use std::path::PathBuf;
use std::process::{Command, Output};
use std::{env, fs};

use tempfile::TempDir;

pub(crate) struct Scratch(TempDir);

impl Scratch {
    /// Its name has a space and a comma, which some of rustc's options would take for a separator.
    pub(crate) fn new() -> Self {
        Self(TempDir::with_prefix_in("a, b", env!("CARGO_TARGET_TMPDIR")).unwrap())
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// rustc, for the crate `name` with this `source`. It can name `warpsmith` and each earlier library.
    pub(crate) fn rustc(&self, name: &str, source: &str) -> Command {
        let test = env::current_exe().unwrap();
        let record =
            test.with_file_name(".warpsmith").join(test.file_name().unwrap()).join("crate.d");
        let record = fs::read_to_string(record).unwrap();
        let files = record.lines().filter_map(|line| line.strip_suffix(':'));
        let libraries = Vec::from_iter(files.map(|file| PathBuf::from(file.replace("\\ ", " "))));
        let runtime = libraries
            .iter()
            .find(|file| file.to_string_lossy().contains("/libwarpsmith-"))
            .unwrap();

        fs::write(self.path(&format!("{name}.rs")), source).unwrap();
        let mut rustc = Command::new("rustc");
        rustc.current_dir(&self.0).args([
            &format!("{name}.rs"),
            "--crate-name",
            name,
            "--edition=2024",
        ]);
        // With this, glibc spoils freed memory, so the compiler fails if it uses a value that it has erased.
        rustc.env("MALLOC_PERTURB_", "165");
        rustc.args(["--out-dir=.", "-L.", "-Awarnings", "-Cdebuginfo=0"]);
        rustc.arg(format!("--extern=warpsmith={}", runtime.with_extension("rlib").display()));
        let mut folders = Vec::from_iter(
            libraries.iter().filter(|it| it.is_absolute()).filter_map(|it| it.parent()),
        );
        folders.sort();
        folders.dedup();
        rustc.args(folders.iter().map(|folder| format!("-Ldependency={}", folder.display())));
        rustc.args(self.path("libother.rlib").exists().then_some("--extern=other"));
        rustc
    }

    /// Builds the library `other`.
    pub(crate) fn library(&self, source: &str, flags: &[&str]) {
        succeed(self.rustc("other", source).arg("--crate-type=rlib").args(flags));
    }

    /// Builds a program and runs it. Returns what it prints.
    pub(crate) fn run(&self, source: &str) -> String {
        succeed(&mut self.rustc("app", source));
        String::from_utf8(succeed(&mut Command::new(self.path("app"))).stdout).unwrap()
    }
}

#[track_caller]
pub(crate) fn succeed(command: &mut Command) -> Output {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    output
}
