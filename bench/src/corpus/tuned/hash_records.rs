//! The inputs of `hash_records`, and its result on the CPU.

use crate::corpus::prelude::*;

pub(super) fn row(rig: &Rig) -> Result<Option<Outcome>> {
    let (n, len) = rig.size((10_000_019, 36), (301, 11));
    let (buckets, keys) = (1_000_003_u32, bytes(n * len, 1));
    let step = |hash: u32, &byte: &u8| (hash ^ u32::from(byte)).wrapping_mul(16_777_619);
    row! {
        rig, hash_records(len, buckets, keys) -> u32[n],
        cover: n, block: 256, tolerance: 0.0,
        |i| (keys[i * len..][..len].iter().fold(2_166_136_261, step) % buckets).into()
    }
}
