//! The inputs of `srad`, and its result on the CPU.

use crate::corpus::prelude::*;

pub(super) fn row(rig: &Rig) -> Result<Option<Outcome>> {
    let (rows, columns) = rig.size((6000, 7000), (19, 23));
    let (q0, image) = (0.05_f32, uniform(rows * columns, [1.0, 3.0], 1));
    let coefficient = |i: usize| {
        let at = |(y, x): (usize, usize)| {
            image[near(i / columns + y, 1, rows) * columns + near(i % columns + x, 1, columns)]
        };
        let slopes = [(0, 1), (2, 1), (1, 0), (1, 2)].map(|place| at(place) / image[i] - 1.0);
        let (gradient, laplacian) = (sum(0..4, |k| slopes[k].powi(2)), sum(0..4, |k| slopes[k]));
        let q = (gradient / 2.0 - laplacian.powi(2) / 16.0) / (1.0 + laplacian / 4.0).powi(2);
        (1.0 / (1.0 + (q - 0.05) / (0.05 * 1.05))).clamp(0.0, 1.0)
    };
    row! {
        rig, srad(q0, image) -> f32[rows, columns],
        cover: (columns, rows), block: (16, 16), tolerance: 1e-4,
        coefficient
    }
}
