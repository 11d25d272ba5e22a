//! The inputs of `convolve`, and its result on the CPU.

use crate::corpus::prelude::*;

pub(super) fn row(rig: &Rig) -> Result<Option<Outcome>> {
    let (rows, columns) = rig.size((3000, 4001), (13, 21));
    let (radius, side) = (3_i32, 7);
    let (image, weights) = (signed(rows * columns, 1), signed(side * side, 2));
    let pixel = |i: usize, tap: usize| {
        image[near(i / columns + tap / side, 3, rows) * columns
            + near(i % columns + tap % side, 3, columns)]
    };
    row! {
        rig, convolve(radius, image, weights) -> f32[rows, columns],
        cover: (columns, rows), block: (16, 16), tolerance: 1e-5,
        |i| sum(0..side * side, |tap| pixel(i, tap) * weights[tap])
    }
}
