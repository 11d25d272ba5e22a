//! Builds one of the canary's crates, with rustc alone.
//!
//! Cargo has just built the device crate and its macros for the user. Borrowing those is quick, and
//! works where there is no registry to resolve a new package against.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use tempfile::TempDir;
use warpsmith_job::Job;

use crate::cargo::{Cargo, Report};
use crate::child::{self, Output};
use crate::files::{capture, text};
use crate::toolchain::{self, TARGET};
use crate::{Error, layout};

/// The name of the source file, as errors and panics give it.
pub(super) const FILE: &str = "canary.rs";

/// Builds the canary's crates in one of the two ways that users' kernels are built.
pub(super) trait Probe {
    /// Returns the LLVM IR that rustc makes of `source` with one more flag, and rustc's warnings.
    fn llvm_ir(&self, source: &str, flag: &str) -> Result<Output, Error>;

    /// Compiles the kernels in `source` to PTX, with none of the user's settings but the GPU.
    fn ptx(&self, source: &str) -> Result<Output, Error>;
}

/// Builds them as kernel crates.
pub(super) struct ForGpu<'a> {
    cargo: &'a Cargo,
    /// The rlib of `warpsmith-device`.
    device: PathBuf,
    /// The folders in which rustc can find the dependencies of that crate.
    folders: BTreeSet<PathBuf>,
    scratch: TempDir,
}

impl<'a> ForGpu<'a> {
    /// Returns `None` if the build in `report` has no device crate.
    pub(super) fn new(cargo: &'a Cargo, report: &Report) -> Result<Option<Self>, Error> {
        let is_device = |rlib: &PathBuf| {
            let name = rlib.file_stem().unwrap_or_default().to_string_lossy();
            name.split('-').next() == Some("libwarpsmith_device")
        };
        let Some(device) = cargo.rlibs(report).into_iter().find(is_device) else { return Ok(None) };
        let libraries = report.artifacts.iter().filter(|it| !it.target.is_custom_build());
        let folders = libraries.map(|it| Ok(layout::dep_info(it)?.with_file_name("")));
        let folders = folders.collect::<Result<_, Error>>()?;
        let scratch = TempDir::with_prefix_in("canary", &cargo.target_dir);
        let scratch = scratch.map_err(Error::io("write to", &cargo.target_dir))?;
        Ok(Some(Self { cargo, device, folders, scratch }))
    }

    /// Runs rustc on `source` as for a user's crate, and returns its warnings.
    fn rustc(&self, source: &str, args: &[&str]) -> Result<String, Error> {
        let file = self.scratch.path().join(FILE);
        fs::write(&file, source).map_err(Error::io("write", &file))?;
        let mut rustc = self.cargo.toolchain.rustc();
        rustc
            .current_dir(&self.scratch)
            .args([FILE, "--edition=2024", "--crate-type=rlib", "--cap-lints=warn"])
            .args(["--target", TARGET, "-Clto=off", "-Zinline-mir=no"])
            .args(toolchain::rustflags(self.cargo.arch))
            .arg(format!("--sysroot={}", self.cargo.sysroot.dir.display()))
            .arg(format!("--extern=warpsmith_device={}", self.device.display()))
            .args(self.folders.iter().map(|dir| format!("-Ldependency={}", dir.display())));
        let output = capture(rustc.args(args))?;
        let printed = text(&output.stderr);
        if output.status.success() { Ok(printed) } else { Err(Error::Rust(printed)) }
    }
}

impl Probe for ForGpu<'_> {
    fn llvm_ir(&self, source: &str, flag: &str) -> Result<Output, Error> {
        let warnings = self.rustc(source, &["--emit=llvm-ir=canary.ll", flag])?;
        let file = self.scratch.path().join("canary.ll");
        Ok(Output { text: fs::read_to_string(&file).map_err(Error::io("read", &file))?, warnings })
    }

    fn ptx(&self, source: &str) -> Result<Output, Error> {
        self.rustc(source, &["-o", "libcanary.rlib"])?;
        let job = Job {
            llvm: self.cargo.toolchain.llvm.clone(),
            crates: vec![self.scratch.path().join("libcanary.rlib"), self.device.clone()],
            sysroot_crates: self.cargo.sysroot.crates.clone(),
            arch: self.cargo.arch,
            source_root: self.scratch.path().to_owned(),
            ..Job::default()
        };
        child::compile(&job, &self.cargo.target_dir)
    }
}
