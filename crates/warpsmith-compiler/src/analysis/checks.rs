//! Tells checks, which are the branches that may lead to a panic, from a program's other branches.

use super::loops::Loop;
use crate::llvm::{Block, Opcode};

/// If `block` ends in a check, the value of its condition that does not panic.
pub(crate) fn passing_outcome(block: Block) -> Option<bool> {
    let [yes, no] = block.successors()[..] else { return None };
    (block.flag().is_some() && panics(yes) != panics(no)).then(|| panics(no))
}

/// Whether a thread that enters `block` goes straight to a panic. Copies of a check share their panic, and
/// each may have a block of its own on the way there.
pub(crate) fn panics(block: Block) -> bool {
    let next =
        |block: &Block| Some(block.successors()).filter(|all| all.len() == 1).map(|all| all[0]);
    std::iter::successors(Some(block), next)
        .take(3)
        .any(|it| it.terminator().is(Opcode::Unreachable))
}

/// The blocks from which a thread can leave a loop, other than by a panic.
pub(crate) fn exits(each: &Loop) -> Vec<Block> {
    let leaves = |next: &Block| !each.blocks.contains(next) && !panics(*next);
    each.blocks.iter().copied().filter(|block| block.successors().iter().any(leaves)).collect()
}
