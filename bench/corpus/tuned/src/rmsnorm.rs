//! Root-mean-square normalisation of a residual sum, with a warp for each row.

use warpsmith_device::*;

/// Adds the residual to each row, divides by the root mean square, and scales.
#[kernel(block = 256, fma)]
pub fn rmsnorm(
    input: Matrix<f32>,
    residual: Matrix<f32>,
    weight: &[f32],
    out: DisjointRows<f32, Warp>,
) {
    for (row, out) in out {
        let (x, skip) = (input.row(row), residual.row(row));
        let mut squares = 0.0;
        for c in warp::stride(x.len()) {
            let value = x[c] + skip[c];
            squares += value * value;
        }
        let scale = 1.0 / (warp::reduce(squares, |a, b| a + b) / x.len() as f32 + 1e-6).sqrt();
        for (c, out) in out {
            *out = (x[c] + skip[c]) * scale * weight[c];
        }
    }
}
