//! A level of breadth-first search, from the bottom up.

use warpsmith_device::*;

/// The level of a vertex that the search has not reached.
pub const UNSEEN: u32 = u32::MAX;

/// Gives `level + 1` to each unseen vertex that has a neighbour at `level`.
#[kernel]
pub fn bfs_level(level: u32, offsets: &[u32], edges: &[u32], levels: &[u32], next: Disjoint<u32>) {
    for (vertex, next) in next {
        *next = match levels[vertex] {
            UNSEEN => {
                let mut own = offsets[vertex]..offsets[vertex + 1];
                let reached = own.any(|edge| levels[edges[edge as usize] as usize] == level);
                if reached { level + 1 } else { UNSEEN }
            }
            seen => seen,
        };
    }
}
