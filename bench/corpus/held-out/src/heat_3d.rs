//! A seven-point stencil in three dimensions.

use warpsmith_device::*;

/// One step of the heat equation. The faces keep their temperatures.
#[kernel(fma)]
pub fn heat_3d(rate: f64, heat: View<f64, 3>, next: DisjointView<f64, 3>) {
    let shape = heat.shape();
    for ([z, y, x], next) in next {
        let here = heat[[z, y, x]];
        let on_a_face = [z, y, x].into_iter().zip(shape).any(|(at, len)| at == 0 || at == len - 1);
        *next = if on_a_face {
            here
        } else {
            let around = heat[[z - 1, y, x]]
                + heat[[z + 1, y, x]]
                + heat[[z, y - 1, x]]
                + heat[[z, y + 1, x]]
                + heat[[z, y, x - 1]]
                + heat[[z, y, x + 1]];
            here + rate * (around - 6.0 * here)
        };
    }
}
