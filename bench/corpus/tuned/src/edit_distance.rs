//! Dynamic programming in a local array.

use warpsmith_device::*;

/// The Levenshtein distance from each word of `len` letters to a query of up to 31.
#[kernel]
pub fn edit_distance(len: usize, dictionary: &[u8], query: &[u8], out: Disjoint<u32>) {
    for (i, out) in out {
        let mut row = [0_u32; 32];
        for j in 0..=query.len() {
            row[j] = j as u32;
        }
        for &letter in &dictionary[i * len..][..len] {
            let mut corner = row[0];
            row[0] += 1;
            for (j, &wanted) in query.iter().enumerate() {
                let replaced = corner + u32::from(letter != wanted);
                corner = row[j + 1];
                row[j + 1] = replaced.min(row[j] + 1).min(corner + 1);
            }
        }
        *out = row[query.len()];
    }
}
