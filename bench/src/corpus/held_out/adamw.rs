//! The inputs of `adamw`, and its result on the CPU.

use crate::corpus::prelude::*;

pub(super) fn row(rig: &Rig) -> Result<Option<Outcome>> {
    let n = rig.size(20_000_000, 301);
    let settings = Plain(super::kernels::adamw::Settings {
        rate: 0.1,
        betas: [0.9, 0.95],
        corrections: [0.5, 0.25],
        decay: 0.1,
    });
    let (gradients, state) = (signed(n, 1), uniform(3 * n, [0.1, 1.0], 2));
    let updated = |i: usize| {
        let (g, w) = (gradients[i], state[i]);
        let (m, v) = (0.9 * state[n + i] + 0.1 * g, 0.95 * state[2 * n + i] + 0.05 * g * g);
        [w - 0.1 * (m / v.sqrt() + 0.1 * w), m, v]
    };
    row! {
        rig, adamw(settings, gradients) -> f32[n; 3],
        start: state, cover: n, block: 256, tolerance: 1e-5,
        |i| updated(i % n)[i / n].into()
    }
}
