//! Bounds checks in an inner loop.

use warpsmith_device::{DisjointView, kernel};

/// `c = a × b`, where `a` has `depth` columns, with plain slice indexing.
#[kernel(block = (32, 8), fma)]
pub fn matmul_naive(a: &[f32], b: &[f32], depth: usize, c: DisjointView<f32, 2>) {
    let [_, n] = c.shape();
    for ([row, col], c) in c {
        let mut sum = 0.0;
        for k in 0..depth {
            sum += a[row * depth + k] * b[k * n + col];
        }
        *c = sum;
    }
}
