//! A module of programs with their native results: all that a machine with a GPU needs.

use std::path::Path;
use std::{fmt, fs};

use anyhow::{Context, Result};
use differential::Subject;
use differential_case::native::Record;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub(crate) struct Bundle {
    pub(crate) ptx: String,
    pub(crate) records: Vec<Record>,
}

/// What has been checked so far.
#[derive(Default)]
pub(crate) struct Tally {
    device: String,
    programs: usize,
    calls: usize,
    panics: usize,
    pub(crate) failed: usize,
}

impl Bundle {
    pub(crate) fn read(file: &Path) -> Result<Self> {
        let bytes = fs::read(file).with_context(|| format!("cannot read {}", file.display()))?;
        serde_json::from_slice(&bytes)
            .with_context(|| format!("{} is not a bundle from `fuzz --save`", file.display()))
    }

    pub(crate) fn write(&self, folder: &Path, name: &str) -> Result<()> {
        let write = || -> Result<()> {
            fs::create_dir_all(folder)?;
            let partial = folder.join(format!(".{name}.partial"));
            fs::write(&partial, serde_json::to_vec(self)?)?;
            Ok(fs::rename(partial, folder.join(name))?)
        };
        write().with_context(|| format!("cannot write {name} in {}", folder.display()))
    }

    /// Runs every program, and prints those that disagree.
    pub(crate) fn check(&self, tally: &mut Tally) -> Result<()> {
        // SAFETY: a bundle is the compiler's output for a crate of cases. Like any program, one from
        // a file is trusted by whoever runs it.
        let load = || unsafe { Subject::load(&self.ptx) };
        let mut subject = load()?;
        tally.device = subject.device().info().name.clone();
        for record in &self.records {
            if subject.is_lost() {
                subject = load()?;
            }
            tally.programs += 1;
            tally.calls += record.outcomes.len();
            tally.panics += record.panics.len();
            if let Err(error) = subject.check(record) {
                tally.failed += 1;
                println!("{}: {error:#}", record.name);
            }
        }
        Ok(())
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { device, programs, calls, panics, failed } = self;
        let agreed = programs - failed;
        write!(
            f,
            "{agreed} of {programs} programs agree on {device} ({calls} calls, {panics} panics)"
        )
    }
}
