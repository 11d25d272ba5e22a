//! The inputs of `cross_entropy`, and its result on the CPU.

use crate::corpus::prelude::*;

pub(super) fn row(rig: &Rig) -> Result<Option<Outcome>> {
    let (rows, classes) = rig.size((20_011, 5003), (5, 301));
    let (logits, targets) =
        (uniform(rows * classes, [-4.0, 4.0], 1), random(rows, 2, |r| r.u32(..classes as u32)));
    row! {
        rig, cross_entropy(classes, logits, targets) -> f32[rows],
        cover: rows * 256, block: 256, tolerance: 1e-5,
        |i| sum(0..classes, |c| logits[i * classes + c].exp()).ln() - f64::from(logits[i * classes +
            targets[i] as usize])
    }
}
