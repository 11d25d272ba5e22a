//! The inputs of `walsh`, and its result on the CPU.

use crate::corpus::prelude::*;

pub(super) fn row(rig: &Rig) -> Result<Option<Outcome>> {
    let (n, stages) = rig.size((30_000_001, 8_u32), (301, 5));
    let (signal, len) = (signed(n, 1), 1_usize << stages);
    let sign = |bits: usize| [1.0, -1.0][bits.count_ones() as usize % 2];
    row! {
        rig, walsh(stages, signal) -> f32[n],
        cover: n, block: 256, tolerance: 2e-5,
        |i| sum(i / len * len..n.min((i / len + 1) * len), |k| signal[k] * sign(i & k & (len - 1)))
    }
}
