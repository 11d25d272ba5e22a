//! Runs a launch: blocks over the host's cores, warps in turn within a block, and the lanes of a
//! warp together for as long as they agree.

mod access;
mod block;
mod grid;
mod pointer;
mod stack;
mod strand;
mod warp;

pub(crate) use access::{Address, Base, Intent, Purpose};
pub(crate) use grid::run_grid;
pub(crate) use pointer::Pointer;

use crate::FaultKind;
use crate::registers::Registers;

/// A fault, as far as the operation that met it knows.
pub(crate) struct LaneFault {
    lane: usize,
    kind: FaultKind,
}

pub(crate) type Fallible<T = ()> = Result<T, Box<LaneFault>>;

#[cold]
pub(crate) fn fault<T>(lane: usize, kind: FaultKind) -> Fallible<T> {
    Err(Box::new(LaneFault { lane, kind }))
}

/// A block's place in the grid, and its shared memory.
#[derive(Default)]
pub(crate) struct BlockState {
    pub(crate) index: [u32; 3],
    /// Its place in the order in which blocks start.
    pub(crate) number: u64,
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
    /// The local address of the current frame.
    frame_base: usize,
    allocations: &'a mut access::AllocationCache,
    pace: &'a mut strand::Pace,
}

impl Step<'_> {
    /// Notes that the lanes looked at something that another thread or time may change. A loop
    /// that keeps seeing the same thing is waiting, and gives way.
    pub(crate) fn polled(&mut self, seen: u64) {
        self.pace.polled(seen);
    }
}
