//! A walk of a bounding volume hierarchy, with a local stack.

use warpsmith_device::*;

/// A box and its two children. A leaf has 0 for both.
#[derive(Clone, Copy, Pod)]
#[repr(C)]
pub struct Node {
    /// The least corner.
    pub low: [f32; 2],
    /// The greatest corner.
    pub high: [f32; 2],
    /// The children's indices.
    pub children: [u32; 2],
}

/// Counts the leaves that overlap a square around each query.
#[kernel]
pub fn bvh_overlaps(reach: f32, nodes: &[Node], queries: &[[f32; 2]], counts: Disjoint<u32>) {
    for (i, count) in counts {
        let query = queries[i];
        let mut stack = [0_u32; 32];
        let (mut top, mut found) = (1, 0);
        while top > 0 {
            top -= 1;
            let node = &nodes[stack[top] as usize];
            if !(0..2).all(|a| node.low[a] <= query[a] + reach && query[a] - reach <= node.high[a])
            {
                continue;
            }
            if node.children[0] == 0 {
                found += 1;
            } else {
                for child in node.children {
                    stack[top] = child;
                    top += 1;
                }
            }
        }
        *count = found;
    }
}
