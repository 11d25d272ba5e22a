//! Builds one of the canary's crates as a host's own crate is built.

use std::fs;
use std::path::PathBuf;

use tempfile::TempDir;
use warpsmith_job::Job;

use super::probe::{FILE, Probe};
use crate::Error;
use crate::child::{self, Output};
use crate::files::{capture, text};
use crate::single_source::Rustc;

pub(super) struct ForHost<'a> {
    rustc: Rustc<'a>,
    /// The user's job, whose device crate the canary borrows.
    job: &'a Job,
    scratch: TempDir,
}

impl<'a> ForHost<'a> {
    pub(super) fn new(rustc: Rustc<'a>, job: &'a Job) -> Result<Self, Error> {
        let dir = &rustc.invocation.work_dir;
        let scratch = TempDir::with_prefix_in("canary", dir).map_err(Error::io("write to", dir))?;
        Ok(Self { rustc, job, scratch })
    }

    /// Writes `source`, and returns rustc's arguments for it.
    fn arguments(&self, source: &str) -> Result<Vec<PathBuf>, Error> {
        let file = self.scratch.path().join(FILE);
        fs::write(&file, source).map_err(Error::io("write", &file))?;
        Ok(self.rustc.own_crate(self.job)?.1.into_iter().map(PathBuf::from).chain([file]).collect())
    }
}

impl Probe for ForHost<'_> {
    fn llvm_ir(&self, source: &str, flag: &str) -> Result<Output, Error> {
        let (file, mut rustc) = (self.scratch.path().join("canary.ll"), self.rustc.command());
        let output = capture(
            rustc.args(self.arguments(source)?).args([flag, "--emit=llvm-ir", "-o"]).arg(&file),
        )?;
        let warnings = text(&output.stderr);
        match fs::read_to_string(&file) {
            Ok(text) if output.status.success() => Ok(Output { text, warnings }),
            _ => Err(Error::Rust(warnings)),
        }
    }

    fn ptx(&self, source: &str) -> Result<Output, Error> {
        let settings = Job { arch: self.job.arch, ..Job::default() };
        let job = self.rustc.job(&self.arguments(source)?, self.scratch.path(), settings)?;
        child::compile(&job, &self.rustc.invocation.work_dir)
    }
}
