//! The inputs of `asian_option`, and its result on the CPU.

use crate::corpus::prelude::*;

pub(super) fn row(rig: &Rig) -> Result<Option<Outcome>> {
    let (n, steps) = rig.size((1_000_003, 100_u32), (301, 7));
    let (drift, volatility, strike, seeds) = (0.001_f32, 0.02_f32, 0.9_f32, words(n, 1));
    let payoff = |i: usize| {
        let (mut state, mut log, mut total) = (seeds[i], 0.0, 0.0);
        let mut draw = || {
            state ^= state << 13;
            state ^= state >> 17;
            state ^= state << 5;
            f64::from((state >> 8) + 1) / 16_777_216.0
        };
        for _ in 0..steps {
            log +=
                0.001 + 0.02 * (-2.0 * draw().ln()).sqrt() * (std::f64::consts::TAU * draw()).cos();
            total += log.exp();
        }
        (total / f64::from(steps) - 0.9).max(0.0)
    };
    row! {
        rig, asian_option(steps, drift, volatility, strike, seeds) -> f32[n],
        cover: n, block: 256, tolerance: 1e-4,
        payoff
    }
}
