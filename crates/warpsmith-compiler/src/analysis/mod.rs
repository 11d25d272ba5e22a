//! What the compiler proves about safe kernels: that threads meet their barriers together, and
//! whether one can wait for another.
//!
//! Both run on a flattened copy of the module, made by a fixed pipeline, so that tuning the
//! optimiser never changes which programs compile.

pub(crate) mod calls;
mod cfg;
pub(crate) mod counters;
mod dataflow;
pub(crate) mod effects;
mod flatten;
pub(crate) mod loops;
pub(crate) mod pointers;
mod ranks;
mod uniformity;
mod waiting;

use self::calls::CallGraph;
use crate::diagnostic::{Result, check};
use crate::exports::Kernel;
use crate::llvm::Module;
use crate::passes::internalize::extract;

/// Refuses safe kernels whose barriers may diverge, and finds those that survive a panic.
pub(crate) fn run(module: &Module, kernels: &mut [Kernel]) -> Result {
    let interacting =
        CallGraph::new(module).reaching(|instruction| effects::of(instruction).is_some());
    let mut subjects = Vec::new();
    for kernel in kernels.iter_mut().filter(|kernel| !kernel.manifest.is_unsafe) {
        if interacting.contains(&kernel.function(module)) {
            subjects.push(kernel);
        } else {
            kernel.survives_panics = true;
        }
    }
    if subjects.is_empty() {
        return Ok(());
    }
    let flat = extract(module, &subjects.iter().map(|kernel| &**kernel).collect::<Vec<_>>())?;
    flatten::run(&flat)?;
    crate::pipeline::dump(&flat, "flattened");
    let mut errors = Vec::new();
    for kernel in subjects {
        let function = kernel.function(&flat);
        errors.extend(uniformity::check(kernel, function));
        kernel.survives_panics = !waiting::may_wait(function);
    }
    check(errors)
}
