use warpsmith_device::atomic::Ordering::Relaxed;
use warpsmith_device::{Atomic, DisjointView, Shared, View, block, kernel, thread};

// A block's extents.
const X: usize = 16;
const Y: usize = 4;
const Z: usize = 4;

// The tile has a halo of one cell on every side.
const ROW: usize = X + 2;
const PLANE: usize = ROW * (Y + 2);
const TILE: usize = PLANE * (Z + 2);

/// One Jacobi sweep for Laplace's equation: each cell becomes the mean of its six neighbours.
///
/// `old` is a whole grid, whose outer layer is ghost cells. `new` is the interior of another, so
/// its `[0, 0, 0]` is `old`'s `[1, 1, 1]`. `change` is raised to the most that any cell changed.
///
/// # Panics
/// Unless the launch covers `new`.
#[kernel(block = (X, Y, Z))]
pub fn jacobi(
    old: View<f64, 3>,
    new: DisjointView<f64, 3>,
    change: &Atomic<f64>,
    mut tile: Shared<[f64; TILE]>,
) {
    let index = block::index();
    let [front, top, left] = [index.z as usize * Z, index.y as usize * Y, index.x as usize * X];

    // There are more cells in the tile than threads in the block, so each thread loads several.
    for (i, cell) in tile.write() {
        let at = [front + i / PLANE, top + i % PLANE / ROW, left + i % ROW];
        *cell = old.get(at).copied().unwrap_or(0.0);
    }
    let tile = tile.read();

    let mut largest = 0.0;
    for ([z, y, x], cell) in new {
        let [z, y, x] = [z - front, y - top, x - left];
        assert!(z < Z && y < Y && x < X, "the launch must cover the interior");
        let i = (z + 1) * PLANE + (y + 1) * ROW + x + 1;
        let pair = |stride: usize| tile[i - stride] + tile[i + stride];
        *cell = (pair(1) + pair(ROW) + pair(PLANE)) / 6.0;
        largest = (*cell - tile[i]).abs();
    }

    let largest = block::reduce(largest, f64::max);
    if thread::rank() == 0 {
        change.fetch_max(largest, Relaxed);
    }
}
