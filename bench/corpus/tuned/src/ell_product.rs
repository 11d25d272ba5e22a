//! A gather through the column indices of an ELLPACK matrix.

use warpsmith_device::*;

/// `y = A x`, where slot `k` of row `i` is at `k * rows + i` and an unused slot has column -1.
#[kernel(fma)]
pub fn ell_product(slots: usize, columns: &[i32], values: &[f64], x: &[f64], y: Disjoint<f64>) {
    let rows = y.len();
    for (row, y) in y {
        let mut sum = 0.0;
        for at in (row..slots * rows).step_by(rows) {
            let column = columns[at];
            if column >= 0 {
                sum += values[at] * x[column as usize];
            }
        }
        *y = sum;
    }
}
