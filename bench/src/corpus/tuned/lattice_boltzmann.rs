//! The inputs of `lattice_boltzmann`, and its result on the CPU.

use super::kernels::lattice_boltzmann::DIRECTIONS;
use crate::corpus::prelude::*;

pub(super) fn row(rig: &Rig) -> Result<Option<Outcome>> {
    let ((rows, columns), omega) = (rig.size((2400, 2800), (9, 19)), 1.2_f32);
    let lattice = uniform(9 * rows * columns, [0.1, 1.0], 1);
    let relaxed = |[q, y, x]: [usize; 3]| {
        let back =
            |at: usize, by: i32, len: usize| (at + len).wrapping_add_signed(-by as isize) % len;
        let f = |k: usize| {
            lattice[(k * rows + back(y, DIRECTIONS[k].1, rows)) * columns
                + back(x, DIRECTIONS[k].0, columns)] as f64
        };
        let (density, (dx, dy, weight)) = (sum(0..9, f), DIRECTIONS[q]);
        let ux = sum(0..9, |k| f(k) * DIRECTIONS[k].0 as f64) / density;
        let uy = sum(0..9, |k| f(k) * DIRECTIONS[k].1 as f64) / density;
        let along = dx as f64 * ux + dy as f64 * uy;
        let shape = 1.0 + 3.0 * along + 4.5 * along * along - 1.5 * (ux * ux + uy * uy);
        1.2 * weight as f64 * density * shape - 0.2 * f(q)
    };
    row! {
        rig, lattice_boltzmann(rows, columns, omega, lattice) -> f32[9 * rows * columns],
        cover: (columns, rows), block: (32, 8), tolerance: 1e-5,
        |i| relaxed(digits(i, [9, rows, columns]))
    }
}
