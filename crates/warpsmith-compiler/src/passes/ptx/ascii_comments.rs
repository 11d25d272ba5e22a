//! Without this, `ptxas` rejects a module in which a function or a static has a name like `größe`,
//! because LLVM repeats such names in comments.

use warpsmith_ptx::tree::Tree;

/// Only comments change, since symbols are ASCII already and paths are written with escapes.
pub(crate) fn run(module: &mut Tree<'_>) {
    module.respell(&|text| (!text.is_ascii()).then(|| text.replace(|c: char| !c.is_ascii(), "?")));
}
