//! A scatter by atomic additions.

use warpsmith_device::atomic::Ordering::Relaxed;
use warpsmith_device::*;

/// Adds each position's gradient, of `width` values, to its token's row of the table.
#[kernel]
pub fn embedding_backward(width: usize, tokens: &[u32], gradients: &[f32], table: &[Atomic<f32>]) {
    for i in grid::stride(gradients.len()) {
        let (position, c) = (i / width, i % width);
        table[tokens[position] as usize * width + c].fetch_add(gradients[i], Relaxed);
    }
}
