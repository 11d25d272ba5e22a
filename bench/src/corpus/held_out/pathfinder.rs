//! The inputs of `pathfinder`, and its result on the CPU.

use crate::corpus::prelude::*;

pub(super) fn row(rig: &Rig) -> Result<Option<Outcome>> {
    let (columns, steps) = rig.size((4_000_037_usize, 20), (301, 3));
    let wall = random((steps + 1) * columns, 1, |r| r.u8(..) as i32);
    let cost = |x: usize| {
        let (low, high) = (x.saturating_sub(steps), columns.min(x + steps + 1));
        let mut row = wall[low..high].to_vec();
        for step in 1..=steps {
            let cheapest =
                |k: usize| (0..3).map(|d| row[near(k + d, 1, row.len())]).fold(i32::MAX, i32::min);
            row = (0..row.len()).map(|k| cheapest(k) + wall[step * columns + low + k]).collect();
        }
        row[x - low].into()
    };
    row! {
        rig, pathfinder(steps, wall) -> i32[columns],
        cover: columns.div_ceil(256 - 2 * steps) * 256, block: 256, tolerance: 0.0,
        cost
    }
}
