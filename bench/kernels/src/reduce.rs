//! A grid-stride loop, then a block's reduction.

use warpsmith_device::atomic::Ordering::Relaxed;
use warpsmith_device::{Atomic, Chunks, block, grid, kernel, thread, unroll};

/// Adds all the values to `total`.
#[kernel(block = 256)]
pub fn reduce(values: Chunks<f32, 4>, total: &Atomic<f32>) {
    let whole = values.as_slice().len() / 4;
    let mut sum = values.as_slice().get(whole * 4 + thread::global_rank()).copied().unwrap_or(0.0);
    unroll!(
        4,
        for i in grid::stride(whole) {
            let [a, b, c, d] = values.load(i);
            sum += (a + b) + (c + d);
        }
    );
    let sum = block::reduce(sum, |a, b| a + b);
    if thread::rank() == 0 {
        total.fetch_add(sum, Relaxed);
    }
}
