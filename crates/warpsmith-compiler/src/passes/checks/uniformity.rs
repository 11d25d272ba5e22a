//! Without this, a safe kernel could have a barrier that only some threads reach, and so a data race
//! on shared memory. [`analysis`] does the work, and this records what it proves.

use crate::analysis;
use crate::diagnostic::Result;
use crate::kernel::Kernel;
use crate::llvm::Module;
use crate::passes::Results;

pub(crate) fn run(module: &Module, kernels: &[&Kernel], results: &mut Results) -> Result {
    for (kernel, verdict) in analysis::run(module, kernels)? {
        let findings = results.of(kernel);
        findings.survives_panics = !verdict.may_wait;
        findings.recovers = verdict.may_wait && analysis::can_recover(kernel.function(module));
        findings.whole_warps = verdict.proof.needs_whole_warps;
        results.trusted_floats.extend(verdict.proof.trusted_floats);
    }
    // An operation in a helper is named once for each call of the helper.
    let mut seen = std::collections::HashSet::new();
    results.trusted_floats.retain(|&operation| seen.insert(operation));
    Ok(())
}
