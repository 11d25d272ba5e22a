//! The second product of PolyBench's `atax`, with a thread for each column.

use warpsmith_device::*;

/// `y = Aᵀ x`.
#[kernel(fma)]
pub fn atax(a: &[f32], x: &[f32], y: Disjoint<f32>) {
    let columns = y.len();
    for (column, y) in y {
        *y = x.iter().enumerate().map(|(row, x)| a[row * columns + column] * x).sum();
    }
}
