//! An insertion sort in a local array.

use warpsmith_device::*;

/// The `k`th largest value of each column, for `k` up to 16.
#[kernel]
pub fn top_k(k: usize, table: Matrix<f32>, out: Disjoint<f32>) {
    for (column, out) in out {
        let mut best = [f32::NEG_INFINITY; 16];
        for &value in table.column(column) {
            if value > best[k - 1] {
                let mut at = k - 1;
                while at > 0 && best[at - 1] < value {
                    best[at] = best[at - 1];
                    at -= 1;
                }
                best[at] = value;
            }
        }
        *out = best[k - 1];
    }
}
