//! A wavefront over a table in shared memory.

use warpsmith_device::*;

const SIDE: usize = 64;

/// The best global alignment score of each pair of sequences of up to 63 letters, with a block for each.
#[kernel(block = SIDE)]
pub fn needleman_wunsch(
    len: usize,
    gap: i32,
    first: &[u8],
    second: &[u8],
    scores: Disjoint<i32, Block>,
    mut table: Shared<[i32; SIDE * SIDE]>,
) {
    let width = len + 1;
    for (pair, score) in scores {
        let table = table.cells();
        for k in block::stride(width) {
            table[k].set(-gap * k as i32);
            table[k * width].set(-gap * k as i32);
        }
        block::sync();
        let mut diagonal = 2;
        while diagonal <= 2 * len {
            let mut i = diagonal.saturating_sub(len).max(1) + thread::rank() as usize;
            while i <= len && i < diagonal {
                let j = diagonal - i;
                let same = first[pair * len + i - 1] == second[pair * len + j - 1];
                let aligned = table[(i - 1) * width + j - 1].get() + if same { 2 } else { -1 };
                let skipped = table[(i - 1) * width + j].get().max(table[i * width + j - 1].get());
                table[i * width + j].set(aligned.max(skipped - gap));
                i += SIDE;
            }
            block::sync();
            diagonal += 1;
        }
        score.set(table[len * width + len].get());
    }
}
