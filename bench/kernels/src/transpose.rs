//! A copy through shared memory.

use warpsmith_device::{DisjointTiles, Matrix, Shared, kernel};

/// The side of the tile that a block moves.
pub const TILE: usize = 32;

/// Transposes a matrix. Each row of the shared tile is permuted by its number, so that a column
/// lies in 32 different banks.
#[kernel(block = (TILE, 8))]
pub fn transpose(
    input: Matrix<f32>,
    out: DisjointTiles<f32, TILE, TILE>,
    mut tile: Shared<[[f32; TILE]; TILE]>,
) {
    for ([top, left], out) in out {
        for ([r, c], element) in tile.write_2d() {
            *element = input.get([left + r, top + (c ^ r)]).copied().unwrap_or(0.0);
        }
        let tile = tile.read();
        for ([r, c], out) in out {
            *out = tile[c][r ^ c];
        }
    }
}
