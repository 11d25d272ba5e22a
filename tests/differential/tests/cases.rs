//! A test for each differential case. The binary needs nothing beside it, so it can be copied to a
//! machine that has a GPU and no Rust.

use std::process::ExitCode;
use std::sync::Mutex;

use anyhow::{Result, ensure};
use differential_case::Group;
use differential_case::device::Subject;
use differential_case::native::{Coverage, Record};
use libtest_mimic::{Arguments, Trial};

/// The cases that share a PTX module.
struct Suite {
    ptx: &'static str,
    groups: &'static [&'static Group],
    coverage: Coverage,
    loaded: Mutex<Option<Subject>>,
}

macro_rules! suite {
    ($name:ident, $coverage:expr) => {
        Suite {
            ptx: include_str!(concat!(env!("OUT_DIR"), "/warpsmith/", stringify!($name), ".ptx")),
            groups: differential_kernels::$name::GROUPS,
            coverage: $coverage,
            loaded: Mutex::new(None),
        }
    };
}

static LANGUAGE: Suite = suite!(language, Coverage::Thorough);
static FORMATTING: Suite = suite!(formatting, Coverage::Thorough);
static CRATES: Suite = suite!(crates, Coverage::Sample(96));

impl Suite {
    fn check(&self, record: &Record) -> Result<()> {
        let mut loaded = self.loaded.lock().expect("no check panics");
        // A new emulator keeps one case's fault from failing the rest.
        let subject = match loaded.take().filter(|subject| !subject.is_lost()) {
            Some(subject) => subject,
            // SAFETY: the build script compiled this from a crate of cases.
            None => unsafe { Subject::load(self.ptx) }?,
        };
        loaded.insert(subject).check(record)
    }
}

fn trial(name: String, test: impl FnOnce() -> Result<()> + Send + 'static) -> Trial {
    Trial::test(name, || Ok(test().map_err(|error| format!("{error:#}"))?))
}

/// Without this, a harness that compared nothing would pass every case.
fn notices_tampering(tamper: fn(&mut Record)) -> Result<()> {
    let group = &differential_kernels::language::panics::GROUP;
    let mut record = Record::new(group, 0, Coverage::Sample(64));
    LANGUAGE.check(&record)?;
    tamper(&mut record);
    ensure!(LANGUAGE.check(&record).is_err(), "the change went unnoticed");
    Ok(())
}

fn main() -> ExitCode {
    let tamperings: [(_, fn(&mut Record)); 3] = [
        ("result", |record| record.outcomes[63][1] ^= 1),
        ("message", |record| record.panics.values_mut().for_each(|panic| panic.message.push('!'))),
        ("line", |record| record.panics.values_mut().for_each(|panic| panic.line += 1)),
    ];
    let mut trials = Vec::from(tamperings.map(|(what, tamper)| {
        trial(format!("harness::notices_a_wrong_{what}"), move || notices_tampering(tamper))
    }));
    for suite in [&LANGUAGE, &FORMATTING, &CRATES] {
        for group in suite.groups {
            for (index, case) in group.cases.iter().enumerate() {
                trials.push(trial(format!("{}::{}", group.module, case.name), move || {
                    let record = Record::new(group, index, suite.coverage);
                    ensure!(record.panics.len() < record.outcomes.len(), "every row panics");
                    suite.check(&record)
                }));
            }
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}
