//! An approximate search of bytes, with `chunks`, `windows` and `filter`.

use warpsmith_device::*;

/// Counts the places in each read of `len` letters that differ from the motif in at most `errors`.
#[kernel]
pub fn motif_count(len: usize, errors: usize, reads: &[u8], motif: &[u8], counts: Disjoint<u32>) {
    for (i, count) in counts {
        let Some(read) = reads.chunks(len).nth(i) else { continue };
        let mismatches = |window: &[u8]| window.iter().zip(motif).filter(|(a, b)| a != b).count();
        *count =
            read.windows(motif.len()).filter(|window| mismatches(window) <= errors).count() as u32;
    }
}
