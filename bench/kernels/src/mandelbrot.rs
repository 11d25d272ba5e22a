//! A loop whose length differs between threads.

use warpsmith_device::{DisjointView, Float, kernel, unroll};

/// How many steps each pixel takes to escape, up to `limit`. Its fused operations are spelt out,
/// since the orbits are chaotic and every side must round alike.
#[kernel(block = (16, 16))]
pub fn mandelbrot(left: f32, top: f32, pixel: f32, limit: u32, out: DisjointView<u32, 2>) {
    for ([row, column], out) in out {
        let cx = Float::mul_add(column as f32, pixel, left);
        let cy = Float::mul_add(row as f32, pixel, top);
        let (mut x, mut y, mut steps) = (0.0, 0.0, 0);
        unroll!(
            8,
            while steps < limit && Float::mul_add(x, x, y * y) <= 4.0 {
                (x, y) = (Float::mul_add(x, x, cx - y * y), Float::mul_add(x + x, y, cy));
                steps += 1;
            }
        );
        *out = steps;
    }
}
