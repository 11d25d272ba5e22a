//! Without this, every public function of every crate would be in the PTX, and none could be
//! specialised for its callers.

use std::collections::HashSet;

use super::panics::FORMATTERS;
use super::sources::LANDMARK;
use crate::Error;
use crate::llvm::{Linkage, Module};
use crate::passes::Inputs;

/// Keeps only what the [`exported`] symbols reach.
pub(crate) fn run(module: &Module, inputs: Inputs<'_>) -> Result<(), Error> {
    let exported: HashSet<_> = exported(inputs).chain([LANDMARK]).collect();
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

/// The symbols that something outside the module, or a later pass, looks for by name.
pub(crate) fn exported<'a>(inputs: Inputs<'a>) -> impl Iterator<Item = &'a str> {
    let kernels = inputs.kernels.iter().map(|kernel| kernel.symbol.as_str());
    let formatters = FORMATTERS.into_iter().filter(|_| inputs.job.debug);
    kernels.chain(inputs.statics.iter().map(|item| item.symbol.as_str())).chain(formatters)
}
