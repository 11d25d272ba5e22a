//! Without this, a `for` loop keeps the `Option` that its iterator returns: the counter goes through
//! a select, so LLVM cannot count the loop's trips, unroll it or simplify its addresses.
//!
//! Jump threading removes that, but LLVM turns it off for GPUs. So it runs here, as if for no target.
//! It never copies a barrier, since those are marked convergent by now.

use crate::Error;
use crate::llvm::Module;

const FOLD: &str = "function(lower-expect,sroa,early-cse,jump-threading,correlated-propagation,\
    instcombine<no-verify-fixpoint>,jump-threading,simplifycfg<no-speculate-blocks;no-keep-loops>)";

pub(crate) fn run(module: &Module) -> Result<(), Error> {
    module.run_untargeted(&format!("always-inline,cgscc(inline,{FOLD})"))?;
    // The GPU's limits inline much more.
    module.run("cgscc(inline),globaldce")?;
    fold(module)
}

pub(crate) fn fold(module: &Module) -> Result<(), Error> {
    module.run_untargeted(FOLD)
}
