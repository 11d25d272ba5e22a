//! Atomics in shared memory.

use warpsmith_device::atomic::Ordering::Relaxed;
use warpsmith_device::{Atomic, Chunks, Shared, grid, kernel};

/// Adds to `counts` how often each byte occurs.
#[kernel(block = 256)]
pub fn histogram(bytes: Chunks<u8, 16>, counts: &[Atomic<u32>], mut local: Shared<[u32; 256]>) {
    let bins = local.atomics();
    let whole = bytes.as_slice().len() / 16;
    for i in grid::stride(whole) {
        for byte in bytes.load(i) {
            bins[usize::from(byte)].fetch_add(1, Relaxed);
        }
    }
    let rest = &bytes.as_slice()[whole * 16..];
    for i in grid::stride(rest.len()) {
        bins[usize::from(rest[i])].fetch_add(1, Relaxed);
    }
    for (bin, count) in local.write() {
        counts[bin].fetch_add(*count, Relaxed);
    }
}
