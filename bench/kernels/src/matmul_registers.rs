//! Arrays that must stay in registers.

use warpsmith_device::{DisjointTiles, Matrix, Shared, Thread, block, kernel, thread, unroll};

/// The part of `c` that a thread computes.
const ROWS: usize = 8;
const COLUMNS: usize = 4;
/// The rows of `c` that a block computes.
pub const HEIGHT: usize = 8 * ROWS;
/// The columns of `c` that a block computes.
pub const WIDTH: usize = 32 * COLUMNS;
const DEPTH: usize = 16;

/// `c = a × b`, with 8 × 4 sums in each thread's registers. The grid must cover `c`.
#[kernel(block = (32, 8), min_blocks = 3, fma)]
pub fn matmul_registers(
    a: Matrix<f32>,
    b: Matrix<f32>,
    c: DisjointTiles<f32, ROWS, COLUMNS, Thread>,
    mut a_tile: Shared<[[f32; DEPTH]; HEIGHT]>,
    mut b_tile: Shared<[[f32; WIDTH]; DEPTH]>,
) {
    let (top, left) = (block::index().y as usize * HEIGHT, block::index().x as usize * WIDTH);
    let (y, x) = (thread::index().y as usize * ROWS, thread::index().x as usize * COLUMNS);
    let mut sums = [[0.0; COLUMNS]; ROWS];
    for step in 0..a.shape()[1].div_ceil(DEPTH) {
        let (a_part, b_part) = (a_tile.write_2d(), b_tile.write_2d());
        for ([row, k], element) in a_part {
            *element = a.get([top + row, step * DEPTH + k]).copied().unwrap_or(0.0);
        }
        for ([k, column], element) in b_part {
            *element = b.get([step * DEPTH + k, left + column]).copied().unwrap_or(0.0);
        }
        let (a_tile, b_tile) = (a_tile.read(), b_tile.read());
        unroll!(for k in 0..DEPTH {
            for i in 0..ROWS {
                for j in 0..COLUMNS {
                    sums[i][j] += a_tile[y + i][k] * b_tile[k][x + j];
                }
            }
        });
    }
    for (_, tile) in c {
        for ([i, j], element) in tile {
            *element = sums[i][j];
        }
    }
}
