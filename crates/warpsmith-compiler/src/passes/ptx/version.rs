//! Without this, a module declares the least PTX version of its architecture, and the driver refuses
//! inline assembly that came later: FP8 `mma` needs 8.4, for example. Declaring the latest version
//! instead would shut out every driver but the newest.

use warpsmith_ptx::tree::{Kind, Node, Tree};

use crate::Arch;

/// Raises the `.version` of LLVM's output to the least that has all of its instructions.
pub(crate) fn run(module: &mut Tree<'_>, arch: Arch) {
    let Some(needed) = module.needed_version(arch.target()) else { return };
    for node in &mut module.nodes {
        if matches!(node.kind(), Kind::Version(declared) if *declared < needed) {
            node.replace(Node::version(needed));
        }
    }
}
