//! A block's prefix sums.

use warpsmith_device::{Chunks, DisjointChunks, block, kernel, thread};

/// The number of values that a block scans.
pub const RUN: usize = 1024;

/// The inclusive, wrapping prefix sums of each run. It needs a thread for every four values.
#[kernel(block = RUN / 4)]
pub fn scan(values: Chunks<u32, 4>, sums: DisjointChunks<u32, 4>) {
    let i = thread::global_rank();
    let mut own = if i < values.count() { values.load(i) } else { [0; 4] };
    for k in 1..4 {
        own[k] = own[k].wrapping_add(own[k - 1]);
    }
    let before = block::exclusive_scan(own[3], 0, u32::wrapping_add);
    for (_, mut sums) in sums {
        sums.store(own.map(|sum| sum.wrapping_add(before)));
    }
}
