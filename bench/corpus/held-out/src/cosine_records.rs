//! Records sliced out of a flat array.

use warpsmith_device::*;

/// The cosine of the angle between each record of `len` values and the query.
#[kernel(fma)]
pub fn cosine_records(len: usize, records: &[f32], query: &[f32], out: Disjoint<f32>) {
    for (i, out) in out {
        let record = &records[i * len..(i + 1) * len];
        let (dot, aa, bb) =
            record.iter().zip(query).fold((0.0_f32, 0.0_f32, 0.0_f32), |(dot, aa, bb), (a, b)| {
                (dot + a * b, aa + a * a, bb + b * b)
            });
        *out = dot / (aa * bb).sqrt();
    }
}
