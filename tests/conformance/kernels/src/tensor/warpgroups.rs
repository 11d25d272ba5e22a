//! `wgmma`.

use warpsmith_device::mma::{self, Half};
use warpsmith_device::tensor::{self, Tile};
use warpsmith_device::warpgroup::{self, Operand, Sums};
use warpsmith_device::{Disjoint, RawShared, bf16, block, f16, kernel, unroll, warp};

/// Fills some tiles that stand side by side with a row-major matrix.
///
/// # Safety
/// The block is one warpgroup, all of which calls this, and nothing is using the tiles.
#[inline(always)]
unsafe fn fill<T: Half, const R: usize, const C: usize>(tiles: &[Tile<T, R, C>], values: &[T]) {
    let width = C * tiles.len();
    for index in block::stride(R * width) {
        let at = tiles[index % width / C].at([(index / width) as u32, (index % C) as u32]);
        // SAFETY: the element is this thread's.
        unsafe { at.write(values[index]) };
    }
    tensor::fence();
    // SAFETY: the caller's promise.
    unsafe { warpgroup::sync() };
}

/// With matrices of 64×64 in `N` tiles each, gives `a b`, `a bᵀ`, `aᵀ b` and `aᵀ bᵀ`; and then the
/// first two again, with `a` in registers.
///
/// # Safety
/// There is one block, and `memory` has one element.
#[kernel(arch = "sm_90a", block = 128, instances(<f16, 16, 4>, <bf16, 32, 2>, <bf16, 64, 1>))]
pub unsafe fn layouts<T: Half, const C: usize, const N: usize>(
    a: &[T],
    b: &[T],
    out: Disjoint<[[f32; 32]; 6]>,
    memory: RawShared<[[Tile<T, 64, C>; N]; 2]>,
) {
    let mut all = [[0.0; 32]; 6];
    // SAFETY: the caller's promise; each product is waited for before the next step.
    unsafe {
        let [a_tiles, b_tiles] = &*memory.as_ptr().cast::<[[Tile<T, 64, C>; N]; 2]>();
        fill(a_tiles, a);
        fill(b_tiles, b);
        unroll!(for (form, result) in all.iter_mut().enumerate() {
            let mut sums = Sums([f32::NAN; 32]);
            unroll!(
                1,
                for k in (0..64).step_by(16) {
                    let (tile, column, add) = (k as usize / C % N, k % C as u32, k > 0);
                    let [a_along, b_along] =
                        [a_tiles, b_tiles].map(|it| Operand::along(&it[tile], [0, column]));
                    let [a_across, b_across] = [a_tiles, b_tiles].map(|it| Operand::across(it, k));
                    let row = a_tiles[tile].at([
                        16 * warp::index() + warp::lane() % 16,
                        column + warp::lane() / 16 * 8,
                    ]);
                    let held = mma::load(&*row.cast());
                    sums.fence();
                    match form {
                        0 => sums.multiply(a_along, b_across, add),
                        1 => sums.multiply(a_along, b_along, add),
                        2 => sums.multiply(a_across, b_across, add),
                        3 => sums.multiply(a_across, b_along, add),
                        4 => sums.multiply_registers(held, b_across, add),
                        _ => sums.multiply_registers(held, b_along, add),
                    }
                    warpgroup::commit();
                    sums.wait::<0>();
                }
            );
            *result = sums.0;
        });
    }
    for (_, out) in out {
        *out = all;
    }
}

/// For each width, multiplies rows 8 to 71 of `a` by the transpose of as many rows of `b`. Both are
/// 256×16. A thread gives its first sum and its last four.
///
/// # Safety
/// There is one block, and `memory` has one element.
#[kernel(arch = "sm_90a", block = 128)]
pub unsafe fn widths(
    a: &[bf16],
    b: &[bf16],
    out: Disjoint<[[f32; 5]; 32]>,
    memory: RawShared<[Tile<bf16, 256, 16>; 2]>,
) {
    /// # Safety
    /// As for [`Sums::multiply`].
    #[inline(always)]
    unsafe fn ends<const N: usize>([a, b]: [Operand<bf16, false>; 2]) -> [f32; 5] {
        let mut sums = Sums([0.0; N]);
        // SAFETY: the caller's promise.
        unsafe {
            sums.fence();
            sums.multiply(a, b, false);
            warpgroup::commit();
            sums.wait::<0>();
        }
        [sums.0[0], sums.0[N - 4], sums.0[N - 3], sums.0[N - 2], sums.0[N - 1]]
    }
    let mut all = [[0.0; 5]; 32];
    // Each width has its own turn of a loop, whose count of 32 is hidden so that it is not unrolled.
    // With many wide accumulators in straight-line code, `ptxas` 12.0 runs out of registers.
    macro_rules! each {
        ($operands:expr; $($sums:literal)*) => {
            for index in 0..b.len() / 128 {
                all[index] = match 4 * (index + 1) {
                    $($sums => ends::<$sums>($operands),)*
                    _ => break,
                };
            }
        };
    }
    // SAFETY: the caller's promise.
    unsafe {
        let tiles = &*memory.as_ptr().cast::<[Tile<bf16, 256, 16>; 2]>();
        fill(&tiles[..1], a);
        fill(&tiles[1..], b);
        let operands = [Operand::along(&tiles[0], [8, 0]), Operand::along(&tiles[1], [0, 0])];
        each!(operands; 4 8 12 16 20 24 28 32 36 40 44 48 52 56 60 64 68 72 76 80 84 88 92 96 100 104 108 112 116 120 124 128);
    }
    for (_, out) in out {
        *out = all;
    }
}
