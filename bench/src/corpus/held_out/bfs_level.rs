//! The inputs of `bfs_level`, and its result on the CPU.

use crate::corpus::prelude::*;

pub(super) fn row(rig: &Rig) -> Result<Option<Outcome>> {
    let (n, level) = (rig.size(5_000_011, 301), 3_u32);
    let (offsets, edges) = graph(n, 20, 1);
    let levels =
        random(n, 2, |r| Some(r.u32(..24)).filter(|&seen| seen <= level).unwrap_or(u32::MAX));
    let reached = |i: usize| {
        edges[offsets[i] as usize..offsets[i + 1] as usize]
            .iter()
            .any(|&to| levels[to as usize] == level)
    };
    row! {
        rig, bfs_level(level, offsets, edges, levels) -> u32[n],
        cover: n, block: 256, tolerance: 0.0,
        |i| levels[i].min(if reached(i) { level + 1 } else { u32::MAX }).into()
    }
}
