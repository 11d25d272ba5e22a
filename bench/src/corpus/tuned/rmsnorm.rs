//! The inputs of `rmsnorm`, and its result on the CPU.

use crate::corpus::prelude::*;

pub(super) fn row(rig: &Rig) -> Result<Option<Outcome>> {
    let (rows, width) = rig.size((36_007, 1152), (11, 45));
    let (x, skip, weight) = (signed(rows * width, 1), signed(rows * width, 2), signed(width, 3));
    let (input, residual) = (Shaped(&x, [rows, width]), Shaped(&skip, [rows, width]));
    let mean_square = |row: usize| {
        sum(row * width..(row + 1) * width, |k| (x[k] + skip[k]).powi(2)) / width as f64
    };
    row! {
        rig, rmsnorm(input, residual, weight) -> f32[rows, width],
        cover: rows * 32, block: 256, tolerance: 1e-5,
        |i| f64::from((x[i] + skip[i]) * weight[i % width]) / (mean_square(i / width) + 1e-6).sqrt()
    }
}
