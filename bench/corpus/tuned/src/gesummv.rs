//! The sum of two matrix-vector products, with a thread for each row.

use warpsmith_device::*;

/// `y = alpha A x + beta B x`.
#[kernel(fma)]
pub fn gesummv(alpha: f64, beta: f64, a: &[f64], b: &[f64], x: &[f64], y: Disjoint<f64>) {
    let n = x.len();
    for (i, y) in y {
        let (mut ax, mut bx) = (0.0, 0.0);
        for j in 0..n {
            ax += a[i * n + j] * x[j];
            bx += b[i * n + j] * x[j];
        }
        *y = alpha * ax + beta * bx;
    }
}
