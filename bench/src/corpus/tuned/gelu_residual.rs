//! The inputs of `gelu_residual`, and its result on the CPU.

use crate::corpus::prelude::*;

pub(super) fn row(rig: &Rig) -> Result<Option<Outcome>> {
    let n = rig.size(48_000_001, 301);
    let (input, residual) = (uniform(n, [-4.0, 4.0], 1), signed(n, 2));
    let gelu = |x: f64| {
        x / 2.0 * (1.0 + ((2.0 / std::f64::consts::PI).sqrt() * (x + 0.044715 * x.powi(3))).tanh())
    };
    row! {
        rig, gelu_residual(input, residual) -> f32[n],
        cover: n, block: 256, tolerance: 1e-5,
        |i| f64::from(residual[i]) + gelu(input[i].into())
    }
}
