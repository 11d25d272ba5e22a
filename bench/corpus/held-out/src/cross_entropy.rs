//! A classifier's loss, with a block for each row.

use warpsmith_device::*;

/// The loss of each row of `classes` logits against its target.
#[kernel(block = 256, fma)]
pub fn cross_entropy(
    classes: usize,
    logits: &[f32],
    targets: &[u32],
    losses: Disjoint<f32, Block>,
) {
    for (row, loss) in losses {
        let mut most = f32::NEG_INFINITY;
        for c in block::stride(classes) {
            most = most.max(logits[row * classes + c]);
        }
        let most = block::reduce(most, f32::max);
        let mut sum = 0.0;
        for c in block::stride(classes) {
            sum += (logits[row * classes + c] - most).exp();
        }
        let sum: f32 = block::reduce(sum, |a, b| a + b);
        loss.set(most + sum.ln() - logits[row * classes + targets[row] as usize]);
    }
}
