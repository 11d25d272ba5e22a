//! The covariance matrix of a table's columns.

use warpsmith_device::*;

/// `data` has a row for each sample, and `means` has each column's mean.
#[kernel(fma)]
pub fn covariance(samples: usize, data: &[f32], means: &[f32], out: DisjointView<f32, 2>) {
    let m = means.len();
    for ([i, j], out) in out {
        let mut sum = 0.0;
        for k in 0..samples {
            sum += (data[k * m + i] - means[i]) * (data[k * m + j] - means[j]);
        }
        *out = sum / (samples - 1) as f32;
    }
}
