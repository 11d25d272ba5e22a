//! The inputs of `embedding_backward`, and its result on the CPU.

use crate::corpus::prelude::*;

pub(super) fn row(rig: &Rig) -> Result<Option<Outcome>> {
    let (positions, width, vocabulary) = rig.size((65_000, 768, 10_007), (29, 13, 7));
    let (n, zeros) = (positions * width, vec![0.0; vocabulary * width]);
    let (tokens, gradients) = (random(positions, 1, |r| r.u32(..vocabulary as u32)), signed(n, 2));
    let mut uses = vec![Vec::new(); vocabulary];
    tokens.iter().enumerate().for_each(|(position, &token)| uses[token as usize].push(position));
    row! {
        rig, embedding_backward(width, tokens, gradients) -> f32[vocabulary * width],
        start: zeros, sizes: [n], cover: n, block: 256, tolerance: 1e-5,
        |i| uses[i / width].iter().map(|position| f64::from(gradients[position * width + i %
            width])).sum()
    }
}
