//! Counts what a run has checked.

use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::panic::{self, AssertUnwindSafe};

use anyhow::{Result, anyhow};

#[derive(Default)]
pub(crate) struct Tally {
    pub(crate) device: String,
    programs: usize,
    pub(crate) failed: usize,
    /// Figures that show what the programs reached, each under the words that follow it.
    counts: BTreeMap<&'static str, usize>,
}

impl Tally {
    /// The tally that `check` returns. If it fails or panics, all the batch's programs count as failed.
    pub(crate) fn of_batch(
        name: impl Display,
        programs: usize,
        check: impl FnOnce() -> Result<Self>,
    ) -> Self {
        // A panic prints itself. It may come from a generator or from the emulator.
        let outcome = panic::catch_unwind(AssertUnwindSafe(check));
        outcome.unwrap_or_else(|_| Err(anyhow!("the fuzzer panicked"))).unwrap_or_else(|error| {
            let mut tally = Self::default();
            tally.record(name, programs, Err(error));
            tally
        })
    }

    pub(crate) fn count(&mut self, what: &'static str, number: usize) {
        *self.counts.entry(what).or_default() += number;
    }

    /// Counts some programs, and prints why they failed if they did.
    pub(crate) fn record(&mut self, name: impl Display, programs: usize, outcome: Result<()>) {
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
