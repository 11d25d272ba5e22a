use warpsmith_device::{Block, Disjoint, Shared, grid, kernel, thread};

/// The side of [`pi`]'s cubic blocks.
pub const PI_BLOCK: usize = 4;
const THREADS: usize = PI_BLOCK.pow(3);

/// Integrates 4/(1+x²) over [0, 1] by the midpoint rule. `parts` has an element for each block,
/// and they add up to π.
#[kernel(block = (PI_BLOCK, PI_BLOCK, PI_BLOCK))]
pub fn pi(steps: usize, parts: Disjoint<f64, Block>, mut sums: Shared<[f64; THREADS]>) {
    let width = 1.0 / steps as f64;
    let heights = grid::stride(steps).map(|step| {
        let x = (step as f64 + 0.5) * width;
        4.0 / (1.0 + x * x)
    });
    let mut sum: f64 = heights.sum();

    // Each round, the lower half of the threads that are left takes in the upper half's sums.
    let rank = thread::rank() as usize;
    let mut half = THREADS / 2;
    while half > 0 {
        sums.write().set(sum);
        let sums = sums.read();
        if rank < half {
            sum += sums[rank + half];
        }
        half /= 2;
    }
    // Only the first thread has the whole sum.
    for (_, mut part) in parts {
        if let Some(part) = part.get_mut() {
            *part = sum * width;
        }
    }
}
