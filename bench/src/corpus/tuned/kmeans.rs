//! The inputs of `kmeans`, and its result on the CPU.

use crate::corpus::prelude::*;

pub(super) fn row(rig: &Rig) -> Result<Option<Outcome>> {
    let (n, features, clusters) = rig.size((2_000_003, 18, 24), (301, 5, 7));
    // Whole numbers make the distances exact, so that all sides break ties alike.
    let points = random(features * n, 1, |r| r.u8(..) as f32);
    let centres = random(clusters * features, 2, |r| r.u8(..) as f32);
    let distance = |i: usize, c: usize| {
        sum(0..features, |f| (points[f * n + i] - centres[c * features + f]).powi(2)) as u64
    };
    row! {
        rig, kmeans(features, clusters, points, centres) -> u32[n],
        cover: n, block: 256, tolerance: 0.0,
        |i| (0..clusters).min_by_key(|&c| distance(i, c)).map_or(f64::NAN, |c| c as f64)
    }
}
