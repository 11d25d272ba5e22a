//! The code that runs on the GPU.
#![no_std]

use warpsmith_device::{Disjoint, kernel};

/// `y = m * x`, with a thread for each row.
#[kernel]
pub fn matvec(m: &[f32], x: &[f32], y: Disjoint<f32>) {
    for (row, y) in y {
        *y = (0..x.len()).map(|k| m[row * x.len() + k] * x[k]).sum();
    }
}

use warpsmith_device::{Warp, warp};

/// `y = m * x`, with a warp for each row.
#[kernel(block = 256, fma)]
pub fn matvec_tuned(m: &[f32], x: &[f32], y: Disjoint<f32, Warp>) {
    for (row, y) in y {
        let row = &m[row * x.len()..][..x.len()];
        let mine: f32 = warp::stride(x.len()).map(|k| row[k] * x[k]).sum();
        y.set(warp::reduce(mine, |a, b| a + b));
    }
}
