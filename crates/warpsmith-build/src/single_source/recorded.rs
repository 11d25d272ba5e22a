//! Lets `cargo warpsmith build` run the compiler again on the bitcode of a host's own crate.

use std::path::{Path, PathBuf};

use warpsmith_job::Job;

use super::invocation::Invocation;
use crate::builder::parse_arch;
use crate::files::write_atomically;
use crate::{Error, child, inputs, ptxas};

/// The `--cfg` whose value names the file in which to record a crate's job.
const CFG: &str = "warpsmith_job=";

/// Writes the `job` to the file that the command line names, if it does.
pub(super) fn record(invocation: &Invocation, job: &Job) -> Result<(), Error> {
    let value = invocation.values("--cfg").find_map(|cfg| cfg.strip_prefix(CFG));
    match value.and_then(|quoted| serde_json::from_str::<PathBuf>(quoted).ok()) {
        Some(file) => write_atomically(&file, &serde_json::json!(job).to_string()),
        None => Ok(()),
    }
}

/// The kernels of a crate that has `compile_kernels!`.
pub struct Recorded {
    job: Job,
    dir: PathBuf,
}

impl Recorded {
    /// The argument for rustc with which the macro writes `file`.
    pub fn argument(file: &str) -> String {
        format!("--cfg={CFG}{}", serde_json::json!(file))
    }

    /// Reads what the macro has written. An `arch` takes the place of the macro's own.
    pub fn open(file: &Path, arch: Option<&str>) -> Result<Self, Error> {
        let job = serde_json::from_str(&inputs::read(file)?);
        let mut job: Job = job.map_err(|why| Error::io("read", file)(why.into()))?;
        if arch.is_some() {
            job.arch = parse_arch(arch)?;
        }
        Ok(Self { job, dir: file.with_file_name("") })
    }

    /// As [`Builder::compile`](crate::Builder::compile).
    pub fn ptx(&self) -> Result<String, Error> {
        Ok(child::compile(&self.job, &self.dir)?.text)
    }

    /// As [`Builder::llvm_ir`](crate::Builder::llvm_ir).
    pub fn llvm_ir(&self) -> Result<String, Error> {
        Ok(child::compile(&Job { llvm_ir: true, ..self.job.clone() }, &self.dir)?.text)
    }

    /// As [`Builder::report`](crate::Builder::report).
    pub fn report(&self) -> Result<String, Error> {
        let findings = child::compile(&Job { report: true, ..self.job.clone() }, &self.dir)?;
        ptxas::annotate(&findings.text, &self.ptx()?, self.job.arch)
    }
}
