//! Layer normalisation, with a warp for each row.

use warpsmith_device::*;

/// Gives each row a mean of 0 and a variance of 1, then scales and shifts it.
#[kernel(block = 256, fma)]
pub fn layernorm(input: &[f32], weight: &[f32], bias: &[f32], out: DisjointRows<f32, Warp>) {
    let [_, width] = out.shape();
    for (row, out) in out {
        let x = &input[row * width..(row + 1) * width];
        let sum: f32 = warp::stride(width).map(|c| x[c]).sum();
        let mean = warp::reduce(sum, |a, b| a + b) / width as f32;
        let squares: f32 = warp::stride(width).map(|c| (x[c] - mean) * (x[c] - mean)).sum();
        let scale = (warp::reduce(squares, |a, b| a + b) / width as f32 + 1e-5).rsqrt();
        for (c, out) in out {
            *out = (x[c] - mean) * scale * weight[c] + bias[c];
        }
    }
}
