//! Without this, a `for` loop keeps the `Option` that its iterator returns: the counter goes through
//! a select, so LLVM cannot count the loop's trips, unroll it or simplify its addresses.
//!
//! On a CPU, jump threading removes such selects, but it is off for GPUs. So this inlines and folds
//! the branches first, before anything may turn them into selects.

use crate::Error;
use crate::llvm::Module;

const FOLD: &str = "sroa,early-cse,correlated-propagation,instcombine<no-verify-fixpoint>,simplifycfg<no-speculate-blocks>";

pub(crate) fn run(module: &Module) -> Result<(), Error> {
    module.run(&format!("always-inline,cgscc(inline,function({FOLD},{FOLD})),globaldce"))
}
