//! The three generators.

use std::ops::Range;

use crate::generator::{BARRIER_PRELUDE, barrier_program, index_programs, programs};
use clap::ValueEnum;

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum Kind {
    /// Functions of numbers, structs and tables, with a thread for each row of arguments
    Values,
    /// Kernels whose indices try fitted entries and loop versions, under many launches
    Indices,
    /// Kernels with barriers and shared memory, which must be refused or pass the emulator's checks
    Barriers,
}

impl Kind {
    /// What the names of its bundles start with.
    pub(crate) fn prefix(self) -> &'static str {
        match self {
            Self::Values => "seeds",
            Self::Indices => "indices",
            Self::Barriers => "barriers",
        }
    }

    /// The number of programs in a run, and in a module, unless the options give them.
    pub(crate) fn usual_sizes(self) -> (u32, usize) {
        match self {
            Self::Values => (2000, 100),
            Self::Indices => (500, 50),
            Self::Barriers => (500, 25),
        }
    }

    /// The source of a crate of programs.
    pub(crate) fn source(self, seeds: Range<u64>) -> String {
        let items = match self {
            Self::Values => programs(seeds),
            Self::Indices => index_programs(seeds),
            Self::Barriers => {
                let programs: String = seeds.map(|seed| barrier_program(seed).source).collect();
                format!("{BARRIER_PRELUDE}{programs}")
            }
        };
        format!("#![no_std]\n{items}")
    }
}
