//! Runs the steps of a build again until none of the files that they used is damaged.

use crate::cargo::{Cargo, Report};
use crate::seal::Check;
use crate::{Error, artifacts, canary};

/// A failed run of cargo reports only some crates, so one round may not find all the damage.
const ROUNDS: usize = 8;

/// Runs cargo, and then `finish` on what it built. `prepare` rebuilds the sysroot if need be.
pub(crate) fn build<T>(
    prepare: impl Fn() -> Result<Cargo, Error>,
    run: fn(&Cargo) -> Result<Report, Error>,
    finish: impl Fn(&Cargo, &Report) -> Result<T, Error>,
) -> Result<T, Error> {
    for _ in 0..ROUNDS {
        let cargo = prepare()?;
        let lock = artifacts::lock(&cargo.target_dir)?;
        let mut report = run(&cargo)?;
        artifacts::seal_new(&report.artifacts)?;
        if artifacts::discard_damaged(&report.artifacts, Check::Quick)? {
            continue;
        }
        drop(lock);

        let failure = report.failure.take().map(|error| canary::explain(&cargo.toolchain, error));
        let result = failure.map_or_else(|| finish(&cargo, &report), Err);
        if result.is_ok() || !discard_hidden_damage(&cargo, &report)? {
            return result;
        }
    }
    Err(Error::Environment(format!(
        "the files of this build were found damaged {ROUNDS} times in a row\n\
         help: check the disk, and that no other program writes to the target directory"
    )))
}

/// Looks for damage that has left no trace in a file's length or times, and says if there was any.
fn discard_hidden_damage(cargo: &Cargo, report: &Report) -> Result<bool, Error> {
    if cargo.sysroot.discard_if_damaged()? {
        return Ok(true);
    }
    let _lock = artifacts::lock(&cargo.target_dir)?;
    artifacts::discard_damaged(&report.artifacts, Check::Thorough)
}
