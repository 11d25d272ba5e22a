//! The inputs of `bvh_overlaps`, and its result on the CPU.

use super::kernels::bvh_overlaps::Node;
use crate::corpus::prelude::*;

fn overlaps(nodes: &[Node], at: u32, query: [f32; 2], reach: f32) -> u32 {
    let Node { low, high, children } = nodes[at as usize];
    match (0..2).any(|a| low[a] > query[a] + reach || query[a] - reach > high[a]) {
        true => 0,
        false if children[0] == 0 => 1,
        false => children.iter().map(|&child| overlaps(nodes, child, query, reach)).sum(),
    }
}

pub(super) fn row(rig: &Rig) -> Result<Option<Outcome>> {
    let (n, splits, reach) = rig.size((1_000_003, 60_000, 0.004_f32), (301, 50, 0.1));
    let mut nodes = vec![Node { low: [0.0; 2], high: [1.0; 2], children: [0; 2] }];
    for (at, share) in uniform(splits, [0.3, 0.7], 1).into_iter().enumerate() {
        let (mut left, mut right, axis) = (nodes[at], nodes[at], (at + 1).ilog2() as usize % 2);
        left.high[axis] = left.low[axis] + share * (left.high[axis] - left.low[axis]);
        right.low[axis] = left.high[axis];
        nodes[at].children = [0, 1].map(|k| nodes.len() as u32 + k);
        nodes.extend([left, right]);
    }
    let queries = random(n, 2, |r| [r.f32(), r.f32()]);
    row! {
        rig, bvh_overlaps(reach, nodes, queries) -> u32[n],
        cover: n, block: 256, tolerance: 0.0,
        |i| overlaps(&nodes, 0, queries[i], reach).into()
    }
}
