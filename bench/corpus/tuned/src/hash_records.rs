//! Records sliced out of a flat array of bytes.

use warpsmith_device::*;

/// The bucket of each key of `len` bytes, by the FNV-1a hash.
#[kernel]
pub fn hash_records(len: usize, buckets: u32, keys: &[u8], out: Disjoint<u32>) {
    for (i, out) in out {
        let key = &keys[i * len..(i + 1) * len];
        let hash = key.iter().fold(0x811c_9dc5_u32, |hash, &byte| {
            (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193)
        });
        *out = hash % buckets;
    }
}
