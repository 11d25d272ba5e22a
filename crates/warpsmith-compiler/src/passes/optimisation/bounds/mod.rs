//! Without this, each trip round a loop checks its indices, and the branches keep loads apart: a
//! naive matmul takes over three times as long.
//!
//! The loop gets a copy. One test before it proves, for all trips, that its checks pass, and picks
//! the version without them. When the test fails the copy runs as written, so a panic comes from
//! the same trip, after the same writes, with the same message.

mod ranges;

use std::collections::HashMap;

use self::ranges::Ranges;
use crate::Error;
use crate::analysis::checks::passing_outcome;
use crate::analysis::counters;
use crate::analysis::loops::{Loop, Loops};
use crate::llvm::{Block, Module, Opcode, Place, Value};

/// The most instructions that a loop may have and be copied.
const LARGEST: usize = 2000;

/// Marks the checks that a test stands in for.
const FALLBACK: &str = "warpsmith.fallback";

pub(crate) fn run(module: &Module) -> Result<(), Error> {
    module.run("function(loop-simplify,lcssa,loop-mssa(licm))")?;
    for function in module.definitions() {
        // A copy changes nothing in the loops that come later, which are beside the original or inside it.
        let (loops, blocks) = (Loops::new(function), function.blocks());
        let places = blocks.into_iter().zip(0..).collect();
        loops.all.iter().for_each(|each| hoist(module, &loops, each, &places));
    }
    Ok(())
}

/// `places` gives the order of the function's blocks.
fn hoist(module: &Module, loops: &Loops, outer: &Loop, places: &HashMap<Block, usize>) {
    let [preheader] = &outer.entries[..] else { return };
    let mut blocks: Vec<_> = outer.blocks.iter().copied().collect();
    blocks.sort_by_key(|block| places[block]);
    let instructions: Vec<_> = blocks.iter().flat_map(|block| block.instructions()).collect();
    // A grid-stride loop mostly runs once, so a test before it would cost what it saves.
    let is_counted = counters::all(loops, outer).any(|counter| counter.is_trip_count());
    if !is_counted
        || preheader.successors().len() > 1
        || instructions.len() > LARGEST
        || instructions.iter().any(|&call| is_convergent(call))
    {
        return;
    }
    let mut ranges = Ranges::new(module.context, loops, outer, preheader.terminator());
    let mut proven = Vec::new();
    for &block in &blocks {
        if let Some(passes) =
            passing_side(loops, block).filter(|&passes| ranges.prove(block, passes))
        {
            proven.push((block, passes));
        }
    }
    if proven.is_empty() {
        return;
    }
    let all_pass = ranges.finish();
    proven.iter().for_each(|(block, _)| block.terminator().set_tag(FALLBACK));
    super::copies::add_fallback(module.context, outer, all_pass);
    for (block, passes) in proven {
        block.fix_flag(passes);
        block.terminator().remove_tag(FALLBACK);
    }
}

/// Whether the check that ends `block` runs only when the test before its loop has failed.
pub(crate) fn is_fallback(block: Block) -> bool {
    block.terminator().has_tag(FALLBACK)
}

/// Threads may choose different versions, and would then wait at different barriers.
pub(crate) fn is_convergent(call: Value) -> bool {
    call.is(Opcode::Call)
        && call
            .callee()
            .into_iter()
            .chain([call])
            .any(|holder| holder.has_attribute(Place::Function, "convergent"))
}

/// For a check that runs on every trip, the value of its condition that does not panic. A check
/// under a condition is left alone: the range of all trips would often fail it for no reason.
fn passing_side(loops: &Loops, block: Block) -> Option<bool> {
    let latches = &loops.innermost(block)?.latches;
    passing_outcome(block).filter(|_| latches.iter().all(|&latch| loops.dominates(block, latch)))
}
