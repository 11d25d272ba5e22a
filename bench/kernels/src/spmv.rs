//! Indices that come from memory, whose checks no compiler can remove.

use warpsmith_device::{Disjoint, Warp, kernel, warp};

/// `y = A x` for a matrix in compressed sparse rows, with a warp for each row.
#[kernel(block = 256, fma)]
pub fn spmv(offsets: &[u32], columns: &[u32], values: &[f32], x: &[f32], y: Disjoint<f32, Warp>) {
    for (row, y) in y {
        let (start, end) = (offsets[row] as usize, offsets[row + 1] as usize);
        let (columns, values) = (&columns[start..end], &values[start..end]);
        let mut sum = 0.0;
        for i in warp::stride(values.len()) {
            sum += values[i] * x[columns[i] as usize];
        }
        y.set(warp::reduce(sum, |a, b| a + b));
    }
}
