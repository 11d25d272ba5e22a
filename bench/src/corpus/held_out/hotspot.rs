//! The inputs of `hotspot`, and its result on the CPU.

use crate::corpus::prelude::*;

pub(super) fn row(rig: &Rig) -> Result<Option<Outcome>> {
    let (rows, columns) = rig.size((6000, 7000), (19, 23));
    let chip = Plain(super::kernels::hotspot::Chip {
        step: 0.5,
        conductance: [0.2, 0.3, 0.1],
        ambient: 0.8,
    });
    let (heat, power) = (signed(rows * columns, 1), signed(rows * columns, 2));
    let rise = |i: usize, y: usize, x: usize| {
        heat[near(i / columns + y, 1, rows) * columns + near(i % columns + x, 1, columns)] - heat[i]
    };
    let flow = |i| 0.3 * (rise(i, 0, 1) + rise(i, 2, 1)) + 0.2 * (rise(i, 1, 0) + rise(i, 1, 2));
    row! {
        rig, hotspot(chip, heat, power) -> f32[rows, columns],
        cover: (columns, rows), block: (16, 16), tolerance: 1e-5,
        |i| (heat[i] + 0.5 * (power[i] + flow(i) + 0.1 * (0.8 - heat[i]))).into()
    }
}
