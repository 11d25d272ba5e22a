//! The inputs of `motif_count`, and its result on the CPU.

use crate::corpus::prelude::*;

pub(super) fn row(rig: &Rig) -> Result<Option<Outcome>> {
    let (n, len, motif_len, errors) = rig.size((600_011, 76, 11, 6), (301, 14, 5, 3));
    let (reads, motif) = (random(n * len, 1, |r| r.u8(..4)), random(motif_len, 2, |r| r.u8(..4)));
    let close = |at: usize| (0..motif_len).filter(|&k| reads[at + k] != motif[k]).count() <= errors;
    row! {
        rig, motif_count(len, errors, reads, motif) -> u32[n],
        sizes: [motif_len], cover: n, block: 256, tolerance: 0.0,
        |i| (i * len..=(i + 1) * len - motif_len).filter(|&at| close(at)).count() as f64
    }
}
