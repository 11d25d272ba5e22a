//! The inputs of `bitonic_sort`, and its result on the CPU.

use crate::corpus::prelude::*;

pub(super) fn row(rig: &Rig) -> Result<Option<Outcome>> {
    let (rows, len) = rig.size((30_011, 512), (3, 64));
    let keys = words(rows * len, 1);
    row! {
        rig, bitonic_sort(keys) -> u32[rows, len],
        cover: rows * 256, block: 256, tolerance: 0.0,
        |i| (*keys[i / len * len..][..len].to_vec().select_nth_unstable(i % len).1).into()
    }
}
