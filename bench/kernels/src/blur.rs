//! Texture fetches.

use warpsmith_device::{DisjointView, Texture, kernel};

/// The filter along each axis.
pub const WEIGHTS: [f32; 5] = [0.0625, 0.25, 0.375, 0.25, 0.0625];

/// A 5 × 5 binomial blur.
#[kernel(block = (16, 16), fma)]
pub fn blur(image: Texture<f32, 2>, out: DisjointView<f32, 2>) {
    for ([y, x], out) in out {
        let (left, top) = (x as f32 - 1.5, y as f32 - 1.5);
        let mut sum = 0.0;
        for (dy, row_weight) in WEIGHTS.iter().enumerate() {
            for (dx, weight) in WEIGHTS.iter().enumerate() {
                sum += row_weight * weight * image.sample(left + dx as f32, top + dy as f32);
            }
        }
        *out = sum;
    }
}
