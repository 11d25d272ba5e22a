//! The inputs of `atax`, and its result on the CPU.

use crate::corpus::prelude::*;

pub(super) fn row(rig: &Rig) -> Result<Option<Outcome>> {
    let (rows, columns) = rig.size((450, 270_001), (13, 301));
    let (a, x) = (signed(rows * columns, 1), signed(rows, 2));
    row! {
        rig, atax(a, x) -> f32[columns],
        sizes: [rows], cover: columns, block: 256, tolerance: 1e-4,
        |i| sum(0..rows, |row| a[row * columns + i] * x[row])
    }
}
