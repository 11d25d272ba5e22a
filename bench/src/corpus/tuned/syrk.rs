//! The inputs of `syrk`, and its result on the CPU.

use crate::corpus::prelude::*;

pub(super) fn row(rig: &Rig) -> Result<Option<Outcome>> {
    let ((n, depth), alpha, beta) = (rig.size((2000, 301), (21, 13)), 1.5_f32, 0.5_f32);
    let (values, c) = (signed(n * depth, 1), signed(n * n, 2));
    let a = Shaped(&values, [n, depth]);
    let dot = |i: usize, j: usize| sum(0..depth, |k| values[i * depth + k] * values[j * depth + k]);
    row! {
        rig, syrk(alpha, beta, a) -> f32[n, n],
        start: c, sizes: [depth], cover: (n, n), block: (16, 16), tolerance: 1e-4,
        |i| if i % n <= i / n { 1.5 * dot(i / n, i % n) + 0.5 * f64::from(c[i]) } else { c[i].into()
            }
    }
}
