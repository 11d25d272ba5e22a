//! The inputs of `split_heads`, and its result on the CPU.

use crate::corpus::prelude::*;

pub(super) fn row(rig: &Rig) -> Result<Option<Outcome>> {
    let (batches, tokens, heads, depth) = rig.size((44, 1000, 12, 80), (2, 7, 3, 10));
    let n = batches * tokens * heads * depth;
    let input = signed(n, 1);
    let moved = |[b, h, t, d]: [usize; 4]| input[((b * tokens + t) * heads + h) * depth + d];
    row! {
        rig, split_heads(tokens, heads, depth, input) -> f32[n],
        cover: n, block: 256, tolerance: 0.0,
        |i| moved(digits(i, [batches, heads, tokens, depth])).into()
    }
}
