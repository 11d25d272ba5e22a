//! The inputs of `kd_neighbours`, and its result on the CPU.

use super::kernels::kd_neighbours::Node;
use crate::corpus::prelude::*;

fn build(points: &mut [[f32; 3]], axis: usize, nodes: &mut Vec<Node>) -> i32 {
    if points.is_empty() {
        return -1;
    }
    let (at, middle) = (nodes.len(), points.len() / 2);
    let (below, &mut point, above) = points.select_nth_unstable_by_key(middle, |p| p[axis] as u32);
    nodes.push(Node { point, axis: axis as u32, below: -1, above: -1 });
    [nodes[at].below, nodes[at].above] =
        [below, above].map(|side| build(side, (axis + 1) % 3, nodes));
    at as i32
}

pub(super) fn row(rig: &Rig) -> Result<Option<Outcome>> {
    let (n, count, radius) = rig.size((600_011, 50_000, 30.0_f32), (301, 60, 300.0));
    // Whole numbers make the distances exact.
    let [mut points, queries] = [(count, 1), (n, 2)]
        .map(|(len, seed)| random(len, seed, |r| [(); 3].map(|()| r.u32(..1000) as f32)));
    let mut nodes = Vec::new();
    build(&mut points, 0, &mut nodes);
    points.sort_unstable_by_key(|p| p[0] as u32);
    let slab = |x: f32| {
        &points[points.partition_point(|p| p[0] < x - radius)
            ..points.partition_point(|p| p[0] <= x + radius)]
    };
    let within = |p: &[f32; 3], q: [f32; 3]| {
        sum(0..3, |a| (p[a] - q[a]).powi(2)) <= (radius * radius).into()
    };
    row! {
        rig, kd_neighbours(radius, nodes, queries) -> u32[n],
        cover: n, block: 256, tolerance: 0.0,
        |i| slab(queries[i][0]).iter().filter(|p| within(p, queries[i])).count() as f64
    }
}
