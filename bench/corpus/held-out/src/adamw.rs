//! The AdamW optimiser, which updates three arrays.

use warpsmith_device::*;

/// The settings of a step.
#[derive(Clone, Copy, Pod)]
#[repr(C)]
pub struct Settings {
    /// The learning rate.
    pub rate: f32,
    /// The decay of the two moments.
    pub betas: [f32; 2],
    /// Their bias corrections.
    pub corrections: [f32; 2],
    /// The decay of the weights.
    pub decay: f32,
}

/// Updates the weights and both moments.
#[kernel(fma)]
pub fn adamw(
    settings: Settings,
    gradients: &[f32],
    weights: Disjoint<f32>,
    first: Disjoint<f32>,
    second: Disjoint<f32>,
) {
    let Settings { rate, betas, corrections, decay } = settings;
    for (((i, weight), (_, m)), (_, v)) in weights.into_iter().zip(first).zip(second) {
        let g = gradients[i];
        *m = betas[0] * *m + (1.0 - betas[0]) * g;
        *v = betas[1] * *v + (1.0 - betas[1]) * g * g;
        let step = (*m / corrections[0]) / ((*v / corrections[1]).sqrt() + 1e-8);
        *weight -= rate * (step + decay * *weight);
    }
}
