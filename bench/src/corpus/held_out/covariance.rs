//! The inputs of `covariance`, and its result on the CPU.

use crate::corpus::prelude::*;

pub(super) fn row(rig: &Rig) -> Result<Option<Outcome>> {
    let (m, samples) = rig.size((1500, 701), (21, 13));
    let data = signed(samples * m, 1);
    let means: Vec<_> =
        (0..m).map(|j| sum(0..samples, |k| data[k * m + j]) as f32 / samples as f32).collect();
    let centred = |k: usize, j: usize| data[k * m + j] - means[j];
    row! {
        rig, covariance(samples, data, means) -> f32[m, m],
        cover: (m, m), block: (16, 16), tolerance: 1e-5,
        |i| sum(0..samples, |k| centred(k, i / m) * centred(k, i % m)) / (samples - 1) as f64
    }
}
