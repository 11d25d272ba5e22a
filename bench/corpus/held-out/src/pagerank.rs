//! A gather along the edges of a graph.

use warpsmith_device::*;

/// One step of PageRank, in which each page pulls from the pages that link to it.
#[kernel(fma)]
pub fn pagerank(
    damping: f32,
    offsets: &[u32],
    sources: &[u32],
    degrees: &[u32],
    ranks: &[f32],
    next: Disjoint<f32>,
) {
    for (page, next) in next {
        let links = &sources[offsets[page] as usize..offsets[page + 1] as usize];
        let pulled: f32 =
            links.iter().map(|&from| ranks[from as usize] / degrees[from as usize] as f32).sum();
        *next = 1.0 - damping + damping * pulled;
    }
}
