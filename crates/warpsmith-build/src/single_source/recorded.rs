//! Lets `cargo warpsmith build` run the compiler again on the bitcode of a host's own crate.

use std::env;
use std::path::{Path, PathBuf};

use warpsmith_job::Job;

use super::invocation::Invocation;
use crate::builder::parse_arch;
use crate::files::write_atomically;
use crate::{Error, child, inputs, ptxas};

/// Writes the `job` to the folder in [`Recorded::VARIABLE`], if that is set and cargo was asked for this crate.
pub(super) fn record(invocation: &Invocation, job: &Job) -> Result<(), Error> {
    let Some(dir) = env::var_os("CARGO_PRIMARY_PACKAGE").and(env::var_os(Recorded::VARIABLE))
    else {
        return Ok(());
    };
    let kind = if invocation.values("--crate-type").any(|it| it == "bin") { "bin" } else { "lib" };
    let file = Path::new(&dir).join(format!("{}.{kind}", invocation.crate_name()));
    write_atomically(&file, &serde_json::json!(job).to_string())
}

/// The kernels of a crate that has `compile_kernels!`.
pub struct Recorded {
    job: Job,
    dir: PathBuf,
}

impl Recorded {
    /// Names a folder, in which the macro then writes a file such as `app.bin` or `app.lib`.
    pub const VARIABLE: &str = "WARPSMITH_RECORD_JOBS";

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
