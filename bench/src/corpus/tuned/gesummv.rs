//! The inputs of `gesummv`, and its result on the CPU.

use crate::corpus::prelude::*;

pub(super) fn row(rig: &Rig) -> Result<Option<Outcome>> {
    let ((rows, n), alpha, beta) = (rig.size((270_001, 101), (301, 13)), 1.5_f64, -0.25_f64);
    let (a, b, x) =
        (random(rows * n, 1, Rng::f64), random(rows * n, 2, Rng::f64), random(n, 3, Rng::f64));
    row! {
        rig, gesummv(alpha, beta, a, b, x) -> f64[rows],
        sizes: [n], cover: rows, block: 256, tolerance: 1e-12,
        |i| sum(0..n, |j| (alpha * a[i * n + j] + beta * b[i * n + j]) * x[j])
    }
}
