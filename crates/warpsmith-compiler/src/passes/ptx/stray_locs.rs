//! Without this, `ptxas` rejects inline assembly in which one statement takes several lines. LLVM 23
//! writes a `.loc` before each line that starts with a letter, even in the middle of a statement.

use warpsmith_ptx::tree::{Node, Tree};

pub(crate) fn run(module: &mut Tree<'_>) {
    module.for_each_mut(&mut Node::remove_inner_locs);
}
