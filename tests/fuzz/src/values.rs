//! Calls the programs of the main generator on their rows, and compares the results with native Rust's.

use anyhow::Result;
use differential_case::device::Subject;
use differential_case::native::Record;

use crate::tally::Tally;

pub(crate) fn check(ptx: &str, records: &[Record]) -> Result<Tally> {
    // SAFETY: a bundle is the compiler's output for a crate of cases. Like any program, one from a
    // file is trusted by whoever runs it.
    let load = || unsafe { Subject::load(ptx) };
    let (mut subject, mut tally) = (load()?, Tally::default());
    tally.device = subject.device().info().name.clone();
    for record in records {
        if subject.is_lost() {
            subject = load()?;
        }
        tally.count("calls", record.outcomes.len());
        tally.count("panics", record.panics.len());
        tally.record(&record.name, 1, subject.check(record));
    }
    Ok(tally)
}
