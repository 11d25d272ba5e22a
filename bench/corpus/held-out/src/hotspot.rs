//! A step of a chip's thermal simulation.

use warpsmith_device::*;

/// The constants of a step.
#[derive(Clone, Copy, Pod)]
#[repr(C)]
pub struct Chip {
    /// The time step over the heat capacity.
    pub step: f32,
    /// The conductance along x, y and z.
    pub conductance: [f32; 3],
    /// The temperature of the air.
    pub ambient: f32,
}

/// The next temperature of each cell.
#[kernel(fma)]
pub fn hotspot(chip: Chip, heat: &[f32], power: &[f32], next: DisjointView<f32, 2>) {
    let [rows, columns] = next.shape();
    let [gx, gy, gz] = chip.conductance;
    for ([y, x], next) in next {
        let here = heat[y * columns + x];
        let north = heat[y.saturating_sub(1) * columns + x];
        let south = heat[(y + 1).min(rows - 1) * columns + x];
        let west = heat[y * columns + x.saturating_sub(1)];
        let east = heat[y * columns + (x + 1).min(columns - 1)];
        let flow = (north + south - 2.0 * here) * gy
            + (east + west - 2.0 * here) * gx
            + (chip.ambient - here) * gz;
        *next = here + chip.step * (power[y * columns + x] + flow);
    }
}
