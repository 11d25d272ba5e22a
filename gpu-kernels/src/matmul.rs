use core::ops::{AddAssign, Mul};

use warpsmith_device::{DisjointTiles, Matrix, Pod, Shared, kernel, thread};

/// The side of [`matmul`]'s tiles and blocks.
pub const MATMUL_TILE: usize = 16;
const TILE: usize = MATMUL_TILE;

/// `c = a × b`, for any shapes. A block computes a tile of `c`, a thread for each element, from
/// tiles of `a` and `b` that pass through shared memory.
#[kernel(block = (TILE, TILE), fma, instances(<f32>, <f64>))]
pub fn matmul<T: Pod + AddAssign + Mul<Output = T>>(
    a: Matrix<T>,
    b: Matrix<T>,
    c: DisjointTiles<T, TILE, TILE>,
    mut a_tile: Shared<[[T; TILE]; TILE]>,
    mut b_tile: Shared<[[T; TILE]; TILE]>,
) {
    let zero = T::zeroed();
    let (y, x) = (thread::index().y as usize, thread::index().x as usize);
    for ([top, left], c_tile) in c {
        let mut sum = zero;
        for step in 0..a.shape()[1].div_ceil(TILE) {
            let (a_part, b_part) = (a_tile.write_2d(), b_tile.write_2d());
            for ([row, k], element) in a_part {
                *element = a.get([top + row, step * TILE + k]).copied().unwrap_or(zero);
            }
            for ([k, column], element) in b_part {
                *element = b.get([step * TILE + k, left + column]).copied().unwrap_or(zero);
            }
            let (a_tile, b_tile) = (a_tile.read(), b_tile.read());
            for k in 0..TILE {
                sum += a_tile[y][k] * b_tile[k][x];
            }
        }
        for (_, element) in c_tile {
            *element = sum;
        }
    }
}
