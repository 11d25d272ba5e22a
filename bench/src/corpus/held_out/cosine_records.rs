//! The inputs of `cosine_records`, and its result on the CPU.

use crate::corpus::prelude::*;

pub(super) fn row(rig: &Rig) -> Result<Option<Outcome>> {
    let (n, len) = rig.size((3_500_017, 27), (301, 11));
    let (records, query) = (signed(n * len, 1), signed(len, 2));
    let dot = |a: &[f32], b: &[f32]| sum(0..len, |k| a[k] * b[k]);
    let cosine =
        |record: &[f32]| dot(record, &query) / (dot(record, record) * dot(&query, &query)).sqrt();
    row! {
        rig, cosine_records(len, records, query) -> f32[n],
        cover: n, block: 256, tolerance: 1e-5,
        |i| cosine(&records[i * len..])
    }
}
