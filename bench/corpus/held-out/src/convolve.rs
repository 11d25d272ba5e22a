//! A convolution with clamped borders.

use warpsmith_device::*;

/// Filters an image with a square of `2 * radius + 1` weights a side.
#[kernel(fma)]
pub fn convolve(radius: i32, image: &[f32], weights: &[f32], out: DisjointView<f32, 2>) {
    let [rows, columns] = out.shape();
    let side = 2 * radius + 1;
    for ([y, x], out) in out {
        let mut sum = 0.0;
        for dy in -radius..=radius {
            for dx in -radius..=radius {
                let row = (y as i32 + dy).clamp(0, rows as i32 - 1) as usize;
                let column = (x as i32 + dx).clamp(0, columns as i32 - 1) as usize;
                sum += image[row * columns + column]
                    * weights[((dy + radius) * side + dx + radius) as usize];
            }
        }
        *out = sum;
    }
}
