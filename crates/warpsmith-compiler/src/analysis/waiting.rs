//! Finds out whether a thread of a kernel can wait for another. If none can, a thread that panics
//! may simply exit, and the device stays usable; otherwise that could hang the rest, so it traps.

use warpsmith_abi::operations::Op;

use super::calls::code;
use super::cfg::Cfg;
use super::dataflow::{Entry, Flow, Level, Sources};
use super::effects::{self, Effect};
use super::segments::Segments;
use crate::llvm::Value;
use crate::operations;

/// Here "varies" means "depends on what other threads have written".
struct RacyReads<'a> {
    segments: &'a Segments,
    /// The segment that is being analysed.
    function: Value,
}

impl RacyReads<'_> {
    /// Whether `instruction` gives the thread something that other threads may be writing.
    fn include(&self, instruction: Value) -> bool {
        self.segments.called_by(instruction).is_some()
            || (effects::of(instruction) == Some(Effect::RacyRead)
                && !instruction.users().is_empty())
    }
}

impl Sources for RacyReads<'_> {
    /// Another segment may store what it has read anywhere.
    fn memory(&self) -> Level {
        let mut code = self.function.instructions().into_iter();
        if code.any(|it| self.segments.called_by(it).is_some()) {
            Level::Thread
        } else {
            Level::Grid
        }
    }

    fn level(&self, instruction: Value, _: Level, _: &Flow<'_>) -> Option<Level> {
        self.include(instruction).then_some(Level::Thread)
    }
}

/// Whether a `kernel` has an operation that waits, such as a barrier, so that a closer look would not help.
pub(super) fn surely_waits(kernel: Value) -> bool {
    code(kernel)
        .filter_map(effects::of)
        .any(|it| !matches!(it, Effect::RacyRead | Effect::ActiveMask))
}

/// Whether a safe `kernel` asks to recover from panics, and waits only in ways that the `recovery` pass can end.
pub(crate) fn can_recover(kernel: Value) -> bool {
    let is_beyond_reach = |it| matches!(it, Effect::Grid | Effect::Cluster | Effect::Unchecked);
    code(kernel).any(|it| operations::is(it, Op::Recover))
        && !code(kernel).filter_map(effects::of).any(is_beyond_reach)
}

pub(super) fn may_wait(segments: &Segments) -> bool {
    let is_unseen = |instruction: Value| !segments.has(instruction.function());
    let may_wait_unseen = |instruction: Value| match effects::of(instruction) {
        Some(Effect::RacyRead) => is_unseen(instruction),
        Some(Effect::ActiveMask) => false,
        // A recursive function, for one, could call a segment again and again.
        None => segments.called_by(instruction).is_some() && is_unseen(instruction),
        Some(_) => true,
    };
    code(segments.kernel()).any(may_wait_unseen)
        || segments.all[1..].iter().any(|segment| segment.is_address_taken())
        || segments.all.iter().any(|&function| spins(&RacyReads { segments, function }))
}

/// Whether a segment has a loop that ends only when it reads what another thread has written. Its
/// arguments do not matter, since no other thread can change them while it runs.
fn spins(reads: &RacyReads<'_>) -> bool {
    let is_racy = |instruction| reads.include(instruction);
    let cfg = Cfg::new(reads.function, is_racy);
    let flow = Flow::solve(reads.function, &cfg, reads, Entry::default());
    let ends_spin = |branch| {
        let region = cfg.region(branch);
        region.contains(&branch)
            && region.iter().any(|block| block.instructions().into_iter().any(is_racy))
    };
    cfg.has_endless_loop || flow.branches(Level::Thread).any(ends_spin)
}
