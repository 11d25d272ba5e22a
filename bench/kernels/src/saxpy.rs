//! Wide loads and stores.

use warpsmith_device::{Chunks, DisjointChunks, kernel};

/// `y = a * x + y`, 16 bytes at a time.
#[kernel(fma)]
pub fn saxpy(a: f32, x: Chunks<f32, 4>, y: DisjointChunks<f32, 4>) {
    for (i, mut y) in y {
        let (x, old) = (x.load(i), y.load());
        y.store(core::array::from_fn(|k| a * x[k] + old[k]));
    }
}
