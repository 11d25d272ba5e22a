//! The inputs of `voronoi`, and its result on the CPU.

use crate::corpus::prelude::*;

pub(super) fn row(rig: &Rig) -> Result<Option<Outcome>> {
    let (rows, columns, count) = rig.size((2000, 3001, 250), (19, 23, 11));
    // Whole numbers make the distances exact, so that all sides break ties alike.
    let sites = random(count, 1, |r| [r.usize(..columns) as f32, r.usize(..rows) as f32]);
    let distance = |i: usize, [x, y]: [f32; 2]| {
        (x as usize).abs_diff(i % columns).pow(2) + (y as usize).abs_diff(i / columns).pow(2)
    };
    row! {
        rig, voronoi(sites) -> u32[rows, columns],
        sizes: [count], cover: (columns, rows), block: (16, 16), tolerance: 0.0,
        |i| (0..count).min_by_key(|&s| distance(i, sites[s])).map_or(f64::NAN, |s| s as f64)
    }
}
