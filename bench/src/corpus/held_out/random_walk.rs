//! The inputs of `random_walk`, and its result on the CPU.

use crate::corpus::prelude::*;

pub(super) fn row(rig: &Rig) -> Result<Option<Outcome>> {
    let (n, walks, radius) = rig.size((600_011, 5_u32, 7_i32), (301, 2, 3));
    let seeds = words(n, 1);
    let mean = |i: usize| {
        let (mut state, mut at, mut steps, mut ended) = (u64::from(seeds[i]), [0_i32; 2], 0, 0);
        while ended < walks {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            at[(state >> 63) as usize] += [1, -1][(state >> 62) as usize % 2];
            steps += 1;
            if at[0].pow(2) + at[1].pow(2) >= radius.pow(2) {
                (at, ended) = ([0; 2], ended + 1);
            }
        }
        f64::from(steps) / f64::from(walks)
    };
    row! {
        rig, random_walk(walks, radius, seeds) -> f32[n],
        cover: n, block: 256, tolerance: 1e-6,
        mean
    }
}
