//! The source of `manifest-1-features.ptx`. Changing this file does not change the PTX.

use warpsmith_device::{Disjoint, Shared, block, cluster, kernel};

/// Adds `offset` to each input. This kernel has a fitted entry.
#[kernel]
pub fn add_offset(input: &[u32], offset: u32, out: Disjoint<u32>) {
    for (i, out) in out {
        *out = input[i].wrapping_add(offset);
    }
}

/// Replaces each index with the table's entry. This kernel is in a carried module.
#[kernel(arch = "sm_80")]
pub fn look_up(table: &[u32], indices: Disjoint<u32>) {
    for (_, index) in indices {
        *index = table[*index as usize];
    }
}

/// Gives each block the input of the next block of its cluster, through that block's shared memory.
#[kernel(arch = "sm_90", block = 1, cluster = 4)]
pub fn rotate(input: &[u32], out: Disjoint<u32>, mut shared: Shared<[u32; 1]>) {
    shared.write().set(input[block::rank()]);
    let (word, next_rank) = (shared.raw(), (cluster::rank() + 1) % cluster::size());
    cluster::sync();
    // SAFETY: the next block wrote its word before the first barrier, and outlives the second.
    let next = unsafe { cluster::map(word, next_rank).read() };
    cluster::sync();
    for (_, out) in out {
        *out = next;
    }
}
