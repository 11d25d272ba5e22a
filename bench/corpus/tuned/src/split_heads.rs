//! A permutation, by division of the index.

use warpsmith_device::*;

/// Turns `[batch, token, head, depth]` into `[batch, head, token, depth]`.
#[kernel]
pub fn split_heads(tokens: usize, heads: usize, depth: usize, input: &[f32], out: Disjoint<f32>) {
    for (i, out) in out {
        let d = i % depth;
        let token = i / depth % tokens;
        let head = i / (depth * tokens) % heads;
        let batch = i / (depth * tokens * heads);
        *out = input[((batch * tokens + token) * heads + head) * depth + d];
    }
}
