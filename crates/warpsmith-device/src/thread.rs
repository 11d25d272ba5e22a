//! Where the current thread is.

use crate::group::Layout;
use crate::{Dim3, Grid, block, sys};

/// The thread's index in its block.
#[doc(alias = "threadIdx")]
#[inline(always)]
pub fn index() -> Dim3 {
    Dim3 { x: sys::thread_x(), y: sys::thread_y(), z: sys::thread_z() }
}

/// The thread's number in its block, counting along `x` first.
#[inline(always)]
pub fn rank() -> u32 {
    let (index, shape) = (index(), block::shape());
    sys::ranked_32((index.z * shape.y + index.y) * shape.x + index.x)
}

/// The thread's index in the grid: `blockIdx * blockDim + threadIdx` on each axis.
#[inline(always)]
pub fn global_index() -> Dim3<usize> {
    let (thread, block, shape) = (index(), block::index(), block::shape());
    Dim3 {
        x: block.x as usize * shape.x as usize + thread.x as usize,
        y: (block.y * shape.y + thread.y) as usize,
        z: (block.z * shape.z + thread.z) as usize,
    }
}

/// The thread's number in the grid, counting block by block. No two threads have the same.
#[inline(always)]
pub fn global_rank() -> usize {
    Grid::member().0
}

/// Suspends this thread for about this long, so that a loop that waits for another thread leaves the
/// multiprocessor to others. The sleep may last from no time to twice as long, and at most a millisecond.
#[doc(alias("__nanosleep", "sleep"))]
#[inline(always)]
pub fn nanosleep(nanoseconds: u32) {
    sys::sleep(nanoseconds);
}

/// The cycle counter of the multiprocessor that runs this thread.
#[doc(alias = "clock64")]
#[inline(always)]
pub fn clock() -> u64 {
    sys::clock()
}
