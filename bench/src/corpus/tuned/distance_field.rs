//! The inputs of `distance_field`, and its result on the CPU.

use super::kernels::distance_field::Record;
use crate::corpus::prelude::*;

pub(super) fn row(rig: &Rig) -> Result<Option<Outcome>> {
    let (rows, columns, count) = rig.size((2160, 3001, 90), (19, 23, 11));
    let scene = random(count, 1, |r| Record {
        kind: r.u32(..3),
        centre: [columns, rows].map(|len| r.f32() * len as f32),
        size: [20.0, 50.0].map(|share| r.f32() * rows as f32 / share),
    });
    let distance = |i: usize, Record { kind, centre, size: [a, b] }: Record| {
        let (x, y) = ((i % columns) as f32 - centre[0], (i / columns) as f32 - centre[1]);
        [x.hypot(y) - a, (x.abs() - a).max(y.abs() - b), (x.hypot(y) - a).abs() - b][kind as usize]
    };
    row! {
        rig, distance_field(scene) -> f32[rows, columns],
        sizes: [count], cover: (columns, rows), block: (16, 16), tolerance: 1e-4,
        |i| scene.iter().map(|&record| distance(i, record)).fold(f32::INFINITY, f32::min).into()
    }
}
