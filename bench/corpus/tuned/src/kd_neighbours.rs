//! A walk of a k-d tree, with a local stack.

use warpsmith_device::*;

/// A point that splits space along one axis.
#[derive(Clone, Copy, Pod)]
#[repr(C)]
pub struct Node {
    /// The point.
    pub point: [f32; 3],
    /// The axis that it splits.
    pub axis: u32,
    /// The child on the lower side, or -1.
    pub below: i32,
    /// The child on the upper side, or -1.
    pub above: i32,
}

/// Counts the points within `radius` of each query.
#[kernel(fma)]
pub fn kd_neighbours(radius: f32, nodes: &[Node], queries: &[[f32; 3]], counts: Disjoint<u32>) {
    for (i, count) in counts {
        let query = queries[i];
        let mut stack = [0_i32; 64];
        let (mut len, mut found) = (1, 0);
        while len > 0 {
            len -= 1;
            let node = nodes[stack[len] as usize];
            let distance: f32 = query.iter().zip(node.point).map(|(q, p)| (q - p) * (q - p)).sum();
            if distance <= radius * radius {
                found += 1;
            }
            let side = query[node.axis as usize] - node.point[node.axis as usize];
            if node.below >= 0 && side <= radius {
                stack[len] = node.below;
                len += 1;
            }
            if node.above >= 0 && side >= -radius {
                stack[len] = node.above;
                len += 1;
            }
        }
        *count = found;
    }
}
