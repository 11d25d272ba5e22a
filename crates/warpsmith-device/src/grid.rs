//! All the threads of a launch.

use core::sync::atomic::Ordering;

use crate::atomic::{self, Atomic, Device};
use crate::{Dim3, Grid, block, group, sys, thread};

/// The number of blocks along each axis.
#[doc(alias = "gridDim")]
#[inline(always)]
pub fn shape() -> Dim3 {
    Dim3 { x: sys::blocks_x(), y: sys::blocks_y(), z: sys::blocks_z() }
}

/// The number of blocks.
#[inline(always)]
pub fn blocks() -> usize {
    let shape = shape();
    (shape.y * shape.z) as usize * shape.x as usize
}

/// The number of threads, which a launch keeps to at most 2^63.
#[inline(always)]
pub fn threads() -> usize {
    sys::grid_size(blocks() * block::size() as usize)
}

/// The number of threads along each axis.
#[inline(always)]
pub(crate) fn extent() -> Dim3<usize> {
    let (blocks, threads) = (shape(), block::shape());
    Dim3 {
        x: blocks.x as usize * threads.x as usize,
        y: (blocks.y * threads.y) as usize,
        z: (blocks.z * threads.z) as usize,
    }
}

/// This thread's share of `0..len`: a grid-stride loop.
#[inline(always)]
pub fn stride(len: usize) -> impl Iterator<Item = usize> + Clone {
    group::stride::<Grid>(len)
}

/// Waits for every thread of the grid, and makes their earlier writes visible.
///
/// The launch becomes cooperative: all its blocks must fit on the device at once. In a safe kernel
/// the compiler checks that every thread gets here.
#[doc(alias = "this_grid")]
#[inline(always)]
pub fn sync() {
    // SAFETY: the counter lives as long as the module, and is only used atomically.
    let counter = unsafe { &*sys::grid_counter().cast::<Atomic<u32>>() };
    block::sync();
    if thread::rank() == 0 {
        // The arrivals add up to 2^31, so the last one flips the top bit and leaves the other bits
        // zero, ready for the next barrier or launch.
        const FLIP: u32 = 1 << 31;
        let weight = if block::rank() == 0 { FLIP - (blocks() as u32 - 1) } else { 1 };
        let before = counter.fetch_add(weight, Ordering::Release);
        while (counter.load(Ordering::Relaxed) ^ before) & FLIP == 0 {}
        atomic::fence::<Device>(Ordering::Acquire);
    }
    block::sync();
}

/// As [`sync`], at twice the cost; returns whether any thread voted true. The compiler knows that
/// the result is the same across the grid, so a loop of barriers may run until it is false.
#[inline(always)]
pub fn sync_any(vote: bool) -> bool {
    // SAFETY: as in `sync`, for the second counter.
    let votes = unsafe { &*sys::grid_counter().add(1).cast::<Atomic<u32>>() };
    let (before, any) = (votes.load(Ordering::Relaxed), block::sync_any(vote));
    sync();
    if any && thread::rank() == 0 {
        votes.fetch_add(1, Ordering::Relaxed);
    }
    sync();
    // SAFETY: the counter changes only between the two barriers, and no thread reads it there.
    unsafe { sys::grid_agrees(votes.load(Ordering::Relaxed) != before) }
}
