//! Runs a launch: blocks over the host's cores, warps in turn within a block, and the lanes of a
//! warp together for as long as they agree.

mod access;
mod allocations;
mod block;
mod cluster;
mod grid;
mod meet;
mod pointer;
mod rehearsal;
mod row;
mod schedule;
mod semantics;
mod stack;
mod strand;
mod warp;
mod watch;

pub(crate) use access::{Address, Base, Intent, Purpose};
pub(crate) use grid::{Grid, run_grid};
pub(crate) use pointer::Pointer;
pub(crate) use row::RowPointers;
pub(crate) use schedule::Schedule;
pub(crate) use semantics::{Scope, Semantics};
pub(crate) use warp::{WarpFault, groups};

use crate::FaultKind;
use crate::check::Watch;
use crate::registers::Registers;

/// A fault as an operation raises it, before its warp and site are added.
pub(crate) struct LaneFault {
    lane: usize,
    kind: FaultKind,
    note: Option<String>,
}

pub(crate) type Fallible<T = ()> = Result<T, Box<LaneFault>>;

#[cold]
pub(crate) fn fault<T>(lane: usize, kind: FaultKind) -> Fallible<T> {
    Err(Box::new(LaneFault { lane, kind, note: None }))
}

/// As [`fault`], with a note for the report.
#[cold]
fn noted_fault<T>(lane: usize, kind: FaultKind, note: String) -> Fallible<T> {
    Err(Box::new(LaneFault { lane, kind, note: Some(note) }))
}

/// A block's place in the grid, and its shared memory.
#[derive(Default)]
pub(crate) struct BlockState {
    pub(crate) index: [u32; 3],
    /// Its index as one number, in which x varies fastest.
    pub(crate) number: u64,
    /// Its place in its cluster, and the blocks there that have ended: one bit each.
    pub(crate) rank: u32,
    ended: u32,
    /// The shared memory of the whole cluster. The block that is running holds it.
    shared: Vec<u128>,
}

/// All that an operation can see and change.
pub(crate) struct Step<'a> {
    pub(crate) registers: Registers<'a>,
    pub(crate) grid: &'a grid::Grid<'a>,
    pub(crate) block: &'a mut BlockState,
    /// The warp's index in the block.
    pub(crate) warp: usize,
    local: &'a mut stack::LocalMemory,
    frame: &'a stack::Place,
    allocations: &'a mut allocations::AllocationCache,
    yield_policy: &'a mut strand::YieldPolicy,
    /// `None` unless checks are on.
    watch: Option<Watch<'a>>,
    /// The current operation, kept only for the checks.
    pc: usize,
}

impl Step<'_> {
    /// Notes that the lanes read a value that another thread, or the clock, may change. A loop that
    /// keeps reading the same value is spinning, and yields.
    pub(crate) fn polled(&mut self, seen: u64) {
        self.yield_policy.polled(seen);
    }
}
