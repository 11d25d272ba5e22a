//! The kernel for `sm_80` and later, and any alignment: `mma.sync` on tiles that `cp.async`
//! prefetches.

use warpsmith_device::mma::{self, Pair};
use warpsmith_device::tensor::Tile;
use warpsmith_device::{Matrix, RawShared, bf16, block, copy, kernel, thread, unroll, warp};

/// The rows and columns of `c` that a block computes.
pub const TILE: usize = 128;
/// The number of pipeline stages in the ring buffer in shared memory.
pub const STAGES: usize = 3;
const DEPTH: usize = 32;
const THREADS: u32 = 256;

/// The factors for one step along `k`.
#[repr(C)]
pub struct Stage {
    a: Tile<bf16, TILE, DEPTH>,
    b: [Tile<bf16, DEPTH, 64>; 2],
}

/// `c = a b`. The warps stand 2 by 4, and each computes 64×32.
///
/// # Safety
/// `c` has the product's shape, with rows `stride` apart. The grid has a block for each tile, along
/// `x`, and the ring has [`STAGES`] elements.
#[kernel(arch = "sm_80", block = THREADS, min_blocks = 2)]
pub unsafe fn matmul_bf16_ampere(
    a: Matrix<bf16>,
    b: Matrix<bf16>,
    c: *mut bf16,
    stride: usize,
    ring: RawShared<Stage>,
) {
    let ([m, k], [_, n]) = (a.shape(), b.shape());
    let (index, across) = (block::index().x, n.div_ceil(TILE) as u32);
    let (top, left) = ((index / across) as usize * TILE, (index % across) as usize * TILE);
    let (lane, y, x) = (warp::lane(), warp::index() / 4 * 64, warp::index() % 4 * 32);
    // SAFETY: the caller's promise; a tile needs no initial value.
    let ring = unsafe { &*ring.as_ptr().cast::<[Stage; STAGES]>() };
    let steps = k.div_ceil(DEPTH);

    let mut accumulators = [[[0.0; 4]; 4]; 4];
    let (mut filling, mut reading) = (0, 0);
    for turn in 0..steps + STAGES - 1 {
        copy::wait::<{ STAGES as u32 - 2 }>();
        block::sync();
        if turn < steps {
            let Stage { a: a_tile, b: [b_left, b_right] } = &ring[filling];
            // SAFETY: the barrier has ended the last turn, in which this stage was read.
            unsafe {
                fetch(a_tile, &a, [top, turn * DEPTH]);
                fetch(b_left, &b, [turn * DEPTH, left]);
                fetch(b_right, &b, [turn * DEPTH, left + 64]);
            }
            filling = (filling + 1) % STAGES;
        }
        copy::commit();
        if turn < STAGES - 1 {
            continue;
        }
        let stage = &ring[reading];
        reading = (reading + 1) % STAGES;
        let (row, half) = (lane % 16, lane / 16 * 8);
        unroll!(for depth in [0, 16] {
            let mut b_parts = [[Pair::new([bf16::ZERO; 2]); 4]; 2];
            unroll!(for j in 0..2 {
                let at = stage.b[x as usize / 64 % 2].at([depth + row, x % 64 + 16 * j + half]);
                // SAFETY: the tile has these elements, and every thread has waited for its copies.
                b_parts[j as usize] = mma::load_transposed(unsafe { &*at.cast() });
            });
            unroll!(for i in 0..4 {
                // SAFETY: as above.
                let a_part =
                    mma::load(unsafe { &*stage.a.at([y + 16 * i + row, depth + half]).cast() });
                unroll!(for j in 0..4 {
                    let (b_part, accumulators) = (b_parts[j / 2], &mut accumulators[i as usize][j]);
                    *accumulators = mma::m16n8k16(
                        a_part,
                        [b_part[j % 2 * 2], b_part[j % 2 * 2 + 1]],
                        *accumulators,
                    );
                });
            });
        });
    }

    let (top, left) = (top + (y + lane / 4) as usize, left + (x + lane % 4 * 2) as usize);
    unroll!(for at in 0..64 {
        let (i, j, part) = (at / 16, at / 4 % 4, at % 4);
        let (row, column) = (top + 16 * i + part / 2 * 8, left + 8 * j + part % 2);
        if row < m && column < n {
            // SAFETY: the element exists, and no other thread has it.
            unsafe { c.add(row * stride + column).write(bf16::from_f32(accumulators[i][j][part])) };
        }
    });
}

/// Starts to fill this thread's part of a tile, with zeros outside the matrix.
///
/// # Safety
/// The tile is in shared memory, and nothing is using it.
#[inline(always)]
unsafe fn fetch<const R: usize, const C: usize>(
    tile: &Tile<bf16, R, C>,
    matrix: &Matrix<bf16>,
    [top, left]: [usize; 2],
) {
    let across = C as u32 / 8;
    unroll!(for round in 0..R as u32 * across / THREADS {
        let piece = round * THREADS + thread::rank();
        let (row, column) = (piece / across, piece % across * 8);
        let to = tile.at([row, column]).cast::<u128>();
        let (row, column) = (top + row as usize, left + column as usize);
        let from = match row < matrix.shape()[0] {
            true => matrix.row(row).get(column..).unwrap_or_default(),
            false => &[],
        };
        if !from.is_empty() && from.as_ptr().addr().is_multiple_of(16) {
            // SAFETY: both ends are aligned, the source has these bytes, and the piece is this thread's.
            unsafe { copy::start(to, from.as_ptr().cast(), 2 * from.len().min(8) as u32) };
        } else {
            let values: [bf16; 8] =
                core::array::from_fn(|i| from.get(i).copied().unwrap_or(bf16::ZERO));
            // SAFETY: the piece is this thread's.
            unsafe { to.write(bytemuck::cast(values)) };
        }
    });
}
