//! What the compiler proves about safe kernels: that threads meet their barriers together, and
//! whether one can wait for another.
//!
//! Both run on a flattened copy of the module, made by a fixed pipeline, so that tuning the
//! optimiser never changes which programs compile.

mod addresses;
pub(crate) mod calls;
mod cfg;
pub(crate) mod counters;
mod dataflow;
pub(crate) mod effects;
mod flatten;
pub(crate) mod floats;
mod hidden;
pub(crate) mod loops;
pub(crate) mod pointers;
mod ranks;
mod uniformity;
mod waiting;

use std::collections::HashSet;

use self::calls::CallGraph;
use crate::diagnostic::{Result, check};
use crate::exports::Kernel;
use crate::llvm::{Module, Value};
use crate::passes::internalize::extract;

/// Refuses safe kernels whose barriers may diverge, and finds those that survive a panic. Returns the
/// float operations that must be [pinned](crate::passes::pins) for the others to be safe.
pub(crate) fn run(module: &Module, kernels: &mut [Kernel]) -> Result<Vec<Value>> {
    let interacting =
        CallGraph::new(module).reaching(|instruction| effects::of(instruction).is_some());
    let (mut subjects, mut errors) = (Vec::new(), Vec::new());
    for kernel in kernels.iter_mut().filter(|kernel| !kernel.manifest.is_unsafe) {
        if let Some(error) = hidden::in_formatters(&kernel.manifest.path, kernel.function(module)) {
            errors.push(error);
        } else if interacting.contains(&kernel.function(module)) {
            subjects.push(kernel);
        } else {
            kernel.survives_panics = true;
        }
    }
    if subjects.is_empty() {
        return check(errors).map(|()| Vec::new());
    }
    let flat = extract(module, &subjects.iter().map(|kernel| &**kernel).collect::<Vec<_>>())?;
    let (originals, mut trusted_floats) = (flatten::run(&flat, module)?, Vec::new());
    crate::pipeline::dump(&flat, "flattened");
    let unfit = hidden::unfit_to_share(module);
    for kernel in subjects {
        let (path, function) = (&kernel.manifest.path, kernel.function(&flat));
        // One error for each kernel, since the rest often follow from it.
        let hidden =
            hidden::in_calls(path, function).or_else(|| hidden::in_statics(path, function, unfit?));
        match hidden.map_or_else(|| uniformity::check(kernel, &flat, &originals), Err) {
            Ok(proof) => {
                kernel.manifest.whole_warps = proof.needs_whole_warps;
                trusted_floats.extend(proof.trusted_floats);
            }
            Err(error) => errors.push(error),
        }
        kernel.survives_panics = !waiting::may_wait(function);
    }
    // An operation in a helper has a copy for each call.
    let mut seen = HashSet::new();
    trusted_floats.retain(|&operation| seen.insert(operation));
    check(errors).map(|()| trusted_floats)
}
