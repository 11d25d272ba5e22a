//! The code that runs on the GPU.
#![no_std]

use warpsmith_device::{Disjoint, kernel};

/// Adds `a * x` to `y`.
#[kernel]
pub fn saxpy(a: f32, x: &[f32], y: Disjoint<f32>) {
    // Each thread gets its own elements of `y`, under any launch shape.
    for (i, y) in y {
        *y += a * x[i];
    }
}
