use warpsmith_device::atomic::Ordering::Relaxed;
use warpsmith_device::{Atomic, Shared, grid, kernel};

/// Adds to `counts` how often each value occurs in `bytes`, of which there must be fewer than 2³².
///
/// Each block counts in shared memory, where atomics are cheap, and adds to `counts` once.
#[kernel]
pub fn histogram(bytes: &[u8], counts: &[Atomic<u64>; 256], mut block_counts: Shared<[u32; 256]>) {
    let bins = block_counts.atomics();
    for i in grid::stride(bytes.len()) {
        bins[usize::from(bytes[i])].fetch_add(1, Relaxed);
    }
    // The new phase waits for the whole block, then gives each bin to one thread.
    for (value, &mut count) in block_counts.write() {
        if count > 0 {
            counts[value].fetch_add(count.into(), Relaxed);
        }
    }
}
