//! What the compiler proves about safe kernels: that threads meet their barriers together, and
//! whether one can wait for another.
//!
//! Both run on a flattened copy of the module, made by a fixed pipeline, so that tuning the
//! optimiser never changes which programs compile.

mod addresses;
pub(crate) mod calls;
mod cfg;
pub(crate) mod conditions;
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

use self::calls::CallGraph;
use self::uniformity::Proof;
use crate::diagnostic::{Result, check};
use crate::kernel::{Kernel, extract};
use crate::llvm::Module;
use crate::switches;

/// What is proved of a safe kernel.
#[derive(Default)]
pub(crate) struct Verdict {
    /// One of its threads may wait for another.
    pub(crate) may_wait: bool,
    pub(crate) proof: Proof,
}

/// Gives a verdict on each safe kernel, or refuses those whose barriers may diverge.
pub(crate) fn run<'a>(
    module: &Module,
    kernels: &[&'a Kernel],
) -> Result<Vec<(&'a Kernel, Verdict)>> {
    let interacting =
        CallGraph::new(module).reaching(|instruction| effects::of(instruction).is_some());
    let (mut verdicts, mut subjects, mut errors) = (Vec::new(), Vec::new(), Vec::new());
    for &kernel in kernels.iter().filter(|kernel| !kernel.is_unsafe) {
        let (path, function) = (&kernel.path, kernel.function(module));
        if let Some(error) = hidden::in_formatters(path, function) {
            errors.push(error);
        } else if interacting.contains(&function) {
            match hidden::in_unknown_intrinsics(path, function) {
                Some(error) => errors.push(error),
                None => subjects.push(kernel),
            }
        } else {
            verdicts.push((kernel, Verdict::default()));
        }
    }
    let Some(first) = subjects.first() else { return check(errors).map(|()| verdicts) };
    let flat = extract(module, &subjects)?;
    let originals = flatten::run(&flat, module)?;
    switches::dump("uniformity", || format!("{}.flattened.ll", first.symbol), || flat.to_text());
    let unfit = hidden::unfit_to_share(module);
    for kernel in subjects {
        let (path, function) = (&kernel.path, kernel.function(&flat));
        // One error for each kernel, since the rest often follow from it.
        let hidden =
            hidden::in_calls(path, function).or_else(|| hidden::in_statics(path, function, unfit?));
        match hidden.map_or_else(|| uniformity::check(kernel, &flat, &originals), Err) {
            Ok(proof) => {
                verdicts.push((kernel, Verdict { may_wait: waiting::may_wait(function), proof }))
            }
            Err(error) => errors.push(error),
        }
    }
    check(errors).map(|()| verdicts)
}
