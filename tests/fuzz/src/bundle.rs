//! A module of programs with their native results: all that a machine with a GPU needs.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use differential_case::native;
use serde::{Deserialize, Serialize};

use crate::tally::Tally;
use crate::{barriers, indices, values};

#[derive(Serialize, Deserialize)]
pub(crate) struct Bundle {
    pub(crate) ptx: String,
    pub(crate) records: Records,
}

/// What is known of each program, for each kind of them.
#[derive(Serialize, Deserialize)]
pub(crate) enum Records {
    Values(Vec<native::Record>),
    Indices(Vec<native::grid::Record>),
    Barriers(Vec<barriers::Record>),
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

    pub(crate) fn programs(&self) -> usize {
        match &self.records {
            Records::Values(records) => records.len(),
            Records::Indices(records) => records.len(),
            Records::Barriers(records) => records.len(),
        }
    }

    /// Runs every program, and prints those that disagree.
    pub(crate) fn check(&self) -> Result<Tally> {
        match &self.records {
            Records::Values(records) => values::check(&self.ptx, records),
            Records::Indices(records) => indices::check(&self.ptx, records),
            Records::Barriers(records) => barriers::check(&self.ptx, records),
        }
    }
}
