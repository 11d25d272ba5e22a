//! A module of programs with their native results: all that a machine with a GPU needs.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use differential::Subject;
use differential_case::native::Record;
use serde::{Deserialize, Serialize};

use crate::tally::Tally;

#[derive(Serialize, Deserialize)]
pub(crate) struct Bundle {
    pub(crate) ptx: String,
    pub(crate) records: Vec<Record>,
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
    pub(crate) fn check(&self) -> Result<Tally> {
        // SAFETY: a bundle is the compiler's output for a crate of cases. Like any program, one from
        // a file is trusted by whoever runs it.
        let load = || unsafe { Subject::load(&self.ptx) };
        let (mut subject, mut tally) = (load()?, Tally::default());
        tally.device = subject.device().info().name.clone();
        for record in &self.records {
            if subject.is_lost() {
                subject = load()?;
            }
            tally.count("calls", record.outcomes.len());
            tally.count("panics", record.panics.len());
            tally.record(&record.name, 1, subject.check(record));
        }
        Ok(tally)
    }
}
