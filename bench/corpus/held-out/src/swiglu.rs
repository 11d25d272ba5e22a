//! A gated activation, element by element.

use warpsmith_device::*;

fn silu(x: f32) -> f32 {
    x / (1.0 + (-x).exp())
}

/// Multiplies each value by the SiLU of its gate.
#[kernel(fma)]
pub fn swiglu(gates: &[f32], values: &[f32], out: Disjoint<f32>) {
    for (i, out) in out {
        *out = silu(gates[i]) * values[i];
    }
}
