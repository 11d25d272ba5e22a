//! The inputs of `swiglu`, and its result on the CPU.

use crate::corpus::prelude::*;

pub(super) fn row(rig: &Rig) -> Result<Option<Outcome>> {
    let n = rig.size(48_000_001, 301);
    let (gates, values) = (uniform(n, [-4.0, 4.0], 1), signed(n, 2));
    row! {
        rig, swiglu(gates, values) -> f32[n],
        cover: n, block: 256, tolerance: 1e-5,
        |i| f64::from(gates[i] * values[i]) / (1.0 + f64::from(-gates[i]).exp())
    }
}
