use warpsmith_device::atomic::Ordering::Relaxed;
use warpsmith_device::{Atomic, Cell, Segments, grid, kernel, thread, warp};

/// The level of a vertex that the search has not reached.
pub const BFS_UNREACHED: u32 = u32::MAX;

const LANES: usize = warp::SIZE as usize;

/// One step of a breadth-first search. Each unreached neighbour of `frontier` gets `level`, and is
/// appended to `next`. Segment `v` of `edges` lists the neighbours of vertex `v`.
///
/// A warp takes a vertex and its lanes share the edges, so that they read adjacent words, and a
/// vertex with many edges does not hold up one thread.
#[kernel(block = 128)]
pub fn bfs(
    edges: Segments<u32>,
    frontier: &[u32],
    level: u32,
    levels: &[Atomic<u32>],
    next: &[Cell<u32>],
    next_len: &Atomic<u32>,
) {
    let (this_warp, warps) = (thread::global_rank() / LANES, grid::threads() / LANES);
    for &vertex in frontier.iter().skip(this_warp).step_by(warps) {
        let neighbours = edges.segment(vertex as usize);
        for &neighbour in neighbours.iter().skip(warp::lane() as usize).step_by(LANES) {
            // Of all the threads that find a vertex, one wins, and has a place in `next` to itself.
            let its_level = &levels[neighbour as usize];
            if its_level.compare_exchange(BFS_UNREACHED, level, Relaxed, Relaxed).is_ok() {
                next[next_len.fetch_add(1, Relaxed) as usize].set(neighbour);
            }
        }
    }
}
