//! The inputs of `rmsprop`, and its result on the CPU.

use crate::corpus::prelude::*;

pub(super) fn row(rig: &Rig) -> Result<Option<Outcome>> {
    let (n, rate, decay, momentum) = (rig.size(20_000_000, 301), 0.1_f32, 0.95_f32, 0.9_f32);
    let (gradients, state) = (signed(n, 1), uniform(3 * n, [0.1, 1.0], 2));
    let updated = |i: usize| {
        let g = gradients[i].clamp(-0.5, 0.5);
        let square = 0.95 * state[n + i] + 0.05 * g * g;
        let velocity = 0.9 * state[2 * n + i] + g / square.sqrt();
        [state[i] - 0.1 * velocity, square, velocity]
    };
    row! {
        rig, rmsprop(rate, decay, momentum, gradients) -> f32[n; 3],
        start: state, cover: n, block: 256, tolerance: 1e-5,
        |i| updated(i % n)[i / n].into()
    }
}
