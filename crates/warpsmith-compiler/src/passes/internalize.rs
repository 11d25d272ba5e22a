//! Without this, every public function of every crate would be in the PTX, and none could be
//! specialised for its callers.

use std::collections::HashSet;

use crate::Error;
use crate::exports::Kernel;
use crate::llvm::{Linkage, Module};

/// Keeps only what the `exported` symbols reach.
pub(crate) fn run(module: &Module, exported: &HashSet<&str>) -> Result<(), Error> {
    for symbol in module.symbols().into_iter().filter(|symbol| !symbol.is_declaration()) {
        if !symbol.is_local() && !exported.contains(symbol.name().as_str()) {
            symbol.set_linkage(Linkage::Internal);
        }
        if symbol.is_function() {
            // rustc compiled for the oldest GPU, and LLVM inlines only between equal targets.
            symbol.remove_option("target-cpu");
            symbol.remove_option("target-features");
        }
    }
    module.run("globaldce")
}

/// A copy of the module without the other kernels.
pub(crate) fn extract(module: &Module, kernels: &[&Kernel]) -> Result<Module, Error> {
    let copy = module.clone();
    let kept: HashSet<_> = kernels.iter().map(|kernel| kernel.function(&copy)).collect();
    for other in copy
        .functions()
        .into_iter()
        .filter(|function| function.is_kernel() && !kept.contains(function))
    {
        other.erase();
    }
    copy.run("globaldce")?;
    Ok(copy)
}
