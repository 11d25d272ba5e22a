//! The inputs of `layernorm`, and its result on the CPU.

use crate::corpus::prelude::*;

pub(super) fn row(rig: &Rig) -> Result<Option<Outcome>> {
    let (rows, width) = rig.size((70_001, 768), (11, 45));
    let (input, weight, bias) = (signed(rows * width, 1), signed(width, 2), signed(width, 3));
    let normal = |x: &[f32], c: usize| {
        let mean = sum(0..width, |k| x[k]) / width as f64;
        let variance = sum(0..width, |k| (f64::from(x[k]) - mean).powi(2)) / width as f64;
        (f64::from(x[c]) - mean) / (variance + 1e-5).sqrt() * f64::from(weight[c])
            + f64::from(bias[c])
    };
    row! {
        rig, layernorm(input, weight, bias) -> f32[rows, width],
        cover: rows * 32, block: 256, tolerance: 1e-5,
        |i| normal(&input[i / width * width..], i % width)
    }
}
