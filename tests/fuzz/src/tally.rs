//! Counts what a run has checked.

use std::collections::BTreeMap;
use std::fmt::{self, Display};

#[derive(Default)]
pub(crate) struct Tally {
    pub(crate) device: String,
    programs: usize,
    pub(crate) failed: usize,
    /// Figures that show what the programs reached, each under the words that follow it.
    counts: BTreeMap<&'static str, usize>,
}

impl Tally {
    pub(crate) fn count(&mut self, what: &'static str, number: usize) {
        *self.counts.entry(what).or_default() += number;
    }

    /// Counts some programs, and prints why they failed if they did.
    pub(crate) fn record(
        &mut self,
        name: impl Display,
        programs: usize,
        outcome: anyhow::Result<()>,
    ) {
        self.programs += programs;
        if let Err(error) = outcome {
            self.failed += programs;
            println!("{name}: {error:#}");
        }
    }

    pub(crate) fn add(&mut self, other: Self) {
        if self.device.is_empty() {
            self.device = other.device;
        }
        self.programs += other.programs;
        self.failed += other.failed;
        other.counts.into_iter().for_each(|(what, number)| self.count(what, number));
    }
}

impl Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { device, programs, failed, counts } = self;
        write!(f, "{} of {programs} programs agree", programs - failed)?;
        let counts: Vec<_> =
            counts.iter().map(|(what, number)| format!("{number} {what}")).collect();
        if counts.is_empty() { Ok(()) } else { write!(f, " on {device} ({})", counts.join(", ")) }
    }
}
