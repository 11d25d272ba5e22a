//! The inputs of `pagerank`, and its result on the CPU.

use crate::corpus::prelude::*;

pub(super) fn row(rig: &Rig) -> Result<Option<Outcome>> {
    let (n, damping) = (rig.size(2_000_003, 301), 0.85_f32);
    let (offsets, sources) = graph(n, 24, 1);
    let (degrees, ranks) = (random(n, 2, |r| r.u32(1..24)), uniform(n, [0.5, 1.5], 3));
    let share = |from: u32| ranks[from as usize] / degrees[from as usize] as f32;
    row! {
        rig, pagerank(damping, offsets, sources, degrees, ranks) -> f32[n],
        cover: n, block: 256, tolerance: 1e-5,
        |i| 0.15 + 0.85 * sum(offsets[i] as usize..offsets[i + 1] as usize, |link|
            share(sources[link]))
    }
}
