//! Checks a toolchain that Warpsmith was not tested with, before it is trusted with kernels.
//!
//! The compiler knows the insides of `core`, the names of MIR passes and the habits of LLVM, and a
//! new release may change any of them in silence. So the canary builds the small crates in
//! `kernels/` with that toolchain, and reads the results. It runs nothing, and needs no GPU.

mod checks;
mod code;
mod host_probe;
pub(crate) mod patterns;
mod probe;
mod verdict;

use warpsmith_job::Job;

use self::checks::{CHECKS, Check, HOST_CHECK};
use self::host_probe::ForHost;
use self::probe::{ForGpu, Probe};
pub(crate) use self::verdict::Verdict;
use crate::Error;
use crate::announce::announce;
use crate::cargo::{Cargo, Report};
use crate::single_source::Rustc;
use crate::toolchain::Toolchain;

/// Fails unless the toolchain is a tested one, or passes the canary. `report` is that of the user's
/// build, whose copy of `warpsmith-device` the canary borrows.
pub(crate) fn check(cargo: &Cargo, report: &Report) -> Result<(), Error> {
    run(&cargo.toolchain, &CHECKS, || ForGpu::new(cargo, report))
}

/// As [`check`], for kernels in the host's own crate. `job` is that of the user's crate.
pub(crate) fn check_host(rustc: Rustc<'_>, job: &Job) -> Result<(), Error> {
    let checks = Vec::from_iter(CHECKS.into_iter().chain([HOST_CHECK]));
    run(rustc.toolchain, &checks, || ForHost::new(rustc, job).map(Some))
}

fn run<P: Probe>(
    toolchain: &Toolchain,
    checks: &[Check],
    probe: impl FnOnce() -> Result<Option<P>, Error>,
) -> Result<(), Error> {
    if toolchain.is_tested() {
        return Ok(());
    }
    let file = verdict::file(toolchain, checks)?;
    let _lock = verdict::lock(&file)?;
    if let Some(verdict) = Verdict::read(&file) {
        return verdict.into_result(&file);
    }
    // A crate without the device crate has no kernels, which the compiler goes on to say.
    let Some(probe) = probe()? else { return Ok(()) };
    let release = toolchain.release();
    announce(&format!("Checking Rust {release}, which Warpsmith was not tested with: once only"));

    let mut verdict = Verdict::new(toolchain);
    let mut is_certain = true;
    for check in checks {
        let outcome = (check.run)(&probe, check.source).unwrap_or_else(|error| {
            // The cause may be a full disk or a lack of memory, so the next build tries again.
            is_certain = false;
            Err(error.to_string())
        });
        verdict.add(check.name, outcome);
    }
    if is_certain {
        verdict.write(&file)?;
    }
    verdict.into_result(&file)
}

/// Puts the blame for a failed run of cargo on an untested toolchain, if it refused our own crate.
pub(crate) fn explain(toolchain: &Toolchain, error: Error) -> Error {
    match error {
        Error::Rust(why)
            if !toolchain.is_tested() && why.contains("could not compile `warpsmith-device`") =>
        {
            let release = toolchain.release();
            Error::Toolchain(format!("Rust {release} cannot build `warpsmith-device`\n\n{why}\n"))
        }
        other => other,
    }
}
