//! A symmetric rank-k update.

use warpsmith_device::*;

/// `C = alpha A Aᵀ + beta C`, in the lower triangle.
#[kernel(fma)]
pub fn syrk(alpha: f32, beta: f32, a: Matrix<f32>, c: DisjointView<f32, 2>) {
    for ([i, j], c) in c {
        if j <= i {
            let dot: f32 = a.row(i).iter().zip(a.row(j)).map(|(x, y)| x * y).sum();
            *c = alpha * dot + beta * *c;
        }
    }
}
