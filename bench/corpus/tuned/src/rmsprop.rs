//! The RMSProp optimiser with momentum and clipping, which updates three arrays.

use warpsmith_device::*;

/// Updates the weights, the mean squares of their gradients, and their velocities.
#[kernel(fma)]
pub fn rmsprop(
    rate: f32,
    decay: f32,
    momentum: f32,
    gradients: &[f32],
    weights: Disjoint<f32>,
    squares: Disjoint<f32>,
    velocities: Disjoint<f32>,
) {
    for ((i, weight), ((_, square), (_, velocity))) in
        weights.into_iter().zip(squares.into_iter().zip(velocities))
    {
        let g = gradients[i].clamp(-0.5, 0.5);
        *square = decay * *square + (1.0 - decay) * g * g;
        *velocity = momentum * *velocity + g / (square.sqrt() + 1e-8);
        *weight -= rate * *velocity;
    }
}
