//! The logarithm of a softmax, with a block for each row.

use warpsmith_device::*;

/// Turns each row of logits into logarithms of probabilities.
#[kernel(block = 256, fma)]
pub fn log_softmax(logits: Matrix<f32>, out: DisjointRows<f32, Block>) {
    for (row, out) in out {
        let x = logits.row(row);
        let most = block::stride(x.len()).map(|c| x[c]).fold(f32::NEG_INFINITY, f32::max);
        let most = block::reduce(most, f32::max);
        let sum: f32 = block::stride(x.len()).map(|c| (x[c] - most).exp()).sum();
        let shift = most + block::reduce(sum, |a, b| a + b).ln();
        for (c, out) in out {
            *out = x[c] - shift;
        }
    }
}
