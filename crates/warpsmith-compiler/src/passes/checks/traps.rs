//! Without this, some kernels that look right would give a wrong answer in silence: `Slot::set` of a value
//! that differs between threads, and iterator adaptors that seem to count a whole view's elements.
//! [`analysis::traps`](crate::analysis::traps) does the work.

use crate::analysis::traps;
use crate::diagnostic::{Diagnostic, Result, check};
use crate::kernel::Kernel;
use crate::llvm::Module;
use crate::passes::Results;

pub(crate) fn run(module: &Module, kernels: &[&Kernel], results: &mut Results) -> Result {
    let (warnings, errors): (Vec<_>, _) =
        traps::find(module, kernels)?.into_iter().partition(Diagnostic::is_warning);
    results.warnings.extend(warnings);
    check(errors)
}
