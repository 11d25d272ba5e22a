//! Dynamic programming in phases of shared memory, with a halo.

use warpsmith_device::*;

const BLOCK: usize = 256;

/// The cost of the cheapest path down `steps + 1` rows of `wall` to each column. A block finishes
/// `256 - 2 * steps` columns.
#[kernel(block = BLOCK)]
pub fn pathfinder(
    steps: usize,
    wall: &[i32],
    costs: &[Cell<i32>],
    mut above: Shared<[i32; BLOCK]>,
) {
    let (columns, t) = (costs.len(), thread::rank() as usize);
    let x = (block::rank() * (BLOCK - 2 * steps) + t) as isize - steps as isize;
    let inside = (0..columns as isize).contains(&x);
    let mut cost = if inside { wall[x as usize] } else { i32::MAX };
    for step in 1..=steps {
        above.write().set(cost);
        let above = above.read();
        if inside {
            let cheapest =
                above[t.saturating_sub(1)].min(above[t]).min(above[(t + 1).min(BLOCK - 1)]);
            cost = cheapest + wall[step * columns + x as usize];
        }
    }
    if inside && (steps..BLOCK - steps).contains(&t) {
        costs[x as usize].set(cost);
    }
}
