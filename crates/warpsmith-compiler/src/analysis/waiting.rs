//! Finds out whether a thread of a kernel can wait for another. If none can, a thread that panics
//! may simply exit, and the device stays usable; otherwise that could hang the rest, so it traps.

use super::calls::code;
use super::cfg::Cfg;
use super::dataflow::{Flow, Level, Sources};
use super::effects::{self, Effect};
use crate::llvm::Value;

/// Here "varies" means "depends on what other threads have written".
struct RacyReads;

impl Sources for RacyReads {
    const MEMORY: Level = Level::Grid;

    fn level(&self, instruction: Value, _: &Flow<'_>) -> Option<Level> {
        is_racy_read(instruction).then_some(Level::Thread)
    }
}

fn is_racy_read(instruction: Value) -> bool {
    effects::of(instruction) == Some(Effect::RacyRead) && !instruction.users().is_empty()
}

pub(super) fn may_wait(kernel: Value) -> bool {
    let may_wait_unseen = |instruction: Value| match effects::of(instruction) {
        Some(Effect::RacyRead) => instruction.function() != kernel,
        Some(Effect::ActiveMask) | None => false,
        Some(_) => true,
    };
    if code(kernel).any(may_wait_unseen) {
        return true;
    }
    let cfg = Cfg::new(kernel, is_racy_read);
    let flow = Flow::solve(kernel, &cfg, &RacyReads);
    let spins = |branch| {
        let region = cfg.region(branch);
        region.contains(&branch)
            && region.iter().any(|block| block.instructions().into_iter().any(is_racy_read))
    };
    cfg.has_endless_loop || flow.branches(Level::Thread).any(spins)
}
