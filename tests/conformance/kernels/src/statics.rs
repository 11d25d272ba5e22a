#[cfg(not(feature = "same-crate"))]
use core::sync::atomic::AtomicU32;

use warpsmith_device::atomic::Ordering::Relaxed;
use warpsmith_device::*;

#[constant]
pub static WEIGHTS: [u32; 4] = [1, 2, 3, 4];

#[constant]
pub static UNUSED: f64 = 0.5;

#[global]
pub static HITS: [Atomic<u32>; 2] = [100, 200];

#[global]
pub static LAST: Cell<[u16; 2]> = [0, 0];

#[cfg(not(feature = "same-crate"))]
static CALLS: AtomicU32 = AtomicU32::new(0);

#[kernel]
pub fn weigh(out: Disjoint<u32>) {
    for (i, out) in out {
        *out = WEIGHTS[i % 4];
        HITS[i % 2].fetch_add(1, Relaxed);
    }
    if thread::global_rank() == 0 {
        LAST.set([7, 8]);
    }
}

// These two have different settings, so they are optimised apart, and must still share `CALLS`.
#[cfg(not(feature = "same-crate"))]
#[kernel(block = 1)]
pub fn note_call() {
    CALLS.fetch_add(1, Relaxed);
}

#[cfg(not(feature = "same-crate"))]
#[kernel(fma)]
pub fn count_calls(out: Slot<u32>) {
    out.set(CALLS.load(Relaxed));
}
