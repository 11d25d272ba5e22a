//! Blocks that run at the same time and can reach each other's shared memory. Needs `sm_90`.
//!
//! `#[kernel(cluster = 2)]` sets the shape. Without it, each block is a cluster.

use crate::sys;

/// The block's number in its cluster, with `x` varying fastest.
#[doc(alias = "block_rank")]
#[inline(always)]
pub fn rank() -> u32 {
    sys::cluster_rank()
}

/// The number of blocks in a cluster.
#[inline(always)]
pub fn size() -> u32 {
    sys::cluster_size()
}

/// Waits for every thread of the cluster, and makes their earlier writes visible within it.
///
/// In a safe kernel, whether it is reached must be the same for the whole grid.
#[inline(always)]
pub fn sync() {
    sys::cluster_barrier();
}

/// The same place in the shared memory of block `rank`.
///
/// # Safety
/// `pointer` must be into this block's shared memory, and `rank` less than [`size`]. The result may
/// be used only while that block is known to be running: between two calls of [`sync`], say.
#[doc(alias("map_shared_rank", "mapa"))]
#[inline(always)]
pub unsafe fn map<T>(pointer: *mut T, rank: u32) -> *mut T {
    // SAFETY: the caller's promise.
    unsafe { sys::map_to_block(pointer.cast(), rank).cast() }
}
