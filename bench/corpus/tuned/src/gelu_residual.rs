//! An activation, element by element.

use warpsmith_device::*;

/// Adds the GELU of each input, in its approximation by `tanh`, to the residual.
#[kernel(fma)]
pub fn gelu_residual(input: &[f32], residual: &[f32], out: Disjoint<f32>) {
    for (i, out) in out {
        let x = input[i];
        *out = residual[i] + 0.5 * x * (1.0 + (0.797_884_6 * (x + 0.044715 * x * x * x)).tanh());
    }
}
