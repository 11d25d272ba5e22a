//! The inputs of `log_softmax`, and its result on the CPU.

use crate::corpus::prelude::*;

pub(super) fn row(rig: &Rig) -> Result<Option<Outcome>> {
    let (rows, width) = rig.size((12_007, 4100), (2, 301));
    let x = uniform(rows * width, [-4.0, 4.0], 1);
    let logits = Shaped(&x, [rows, width]);
    row! {
        rig, log_softmax(logits) -> f32[rows, width],
        cover: rows * 256, block: 256, tolerance: 1e-5,
        |i| f64::from(x[i]) - sum(0..width, |c| x[i / width * width + c].exp()).ln()
    }
}
