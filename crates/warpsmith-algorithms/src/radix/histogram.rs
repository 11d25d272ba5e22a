//! Counts the values of every digit.

use warpsmith_device::atomic::Ordering::{AcqRel, Relaxed};
use warpsmith_device::{Atomic, Block, block, grid, thread, unroll};

use super::{BINS, COUNTED, NEEDED, bins_at};
use crate::{LANES, RadixKey, Store};

/// Threads in a block.
pub const HISTOGRAM_THREADS: usize = 1024;

/// The most digits that a key may have.
const MOST_DIGITS: u32 = 32;

/// The counts that a block needs in shared memory, of which it has `shared_bytes`. There are several copies of
/// each. Lanes take different ones, which spares them bank conflicts.
#[inline]
pub fn histogram_counts(digits: u32, shared_bytes: usize) -> usize {
    let kilobytes = if shared_bytes >= 96 << 10 { 64 } else { 32 };
    digits as usize * BINS * LANES.min(kilobytes / digits.next_power_of_two() as usize)
}

/// The blocks to launch. Each counts in 32 bits, so there are enough that none overflows.
#[inline]
pub fn histogram_blocks(len: usize, multiprocessors: usize) -> usize {
    len.div_ceil(16 * HISTOGRAM_THREADS).min(2 * multiprocessors).max(len.div_ceil(1 << 31))
}

/// Fills the state's bins. `key` gets each of the `len` items once, with its index. A thread loads `ROWS` of
/// them at a time.
#[inline(always)]
pub fn histogram<T: Copy, K: RadixKey, const ROWS: usize>(
    items: impl Store<T>,
    len: usize,
    key: impl Fn(usize, &T) -> K,
    counts: &[Atomic<u32, Block>],
    state: &[Atomic<u64>],
) {
    const { assert!(K::DIGITS <= MOST_DIGITS, "the key of a radix sort has at most 32 bytes") };
    let (rank, tile_len) = (thread::rank() as usize, ROWS * HISTOGRAM_THREADS);
    // It is a power of two.
    let copies = (counts.len() as u32 / (K::DIGITS * BINS as u32)).clamp(1, LANES as u32) as usize;
    block::stride(counts.len()).for_each(|at| counts.store(at, 0));
    block::sync();
    let mut start = block::index().x as usize * tile_len;
    while start < len {
        let (tile, left) = (items.part(start, tile_len), tile_len.min(len - start));
        let own: [T; ROWS] = core::array::from_fn(|row| tile.load(row * HISTOGRAM_THREADS + rank));
        unroll!(for row in 0..ROWS {
            if row * HISTOGRAM_THREADS + rank < left {
                let key = key(start + row * HISTOGRAM_THREADS + rank, &own[row]);
                unroll!(for place in 0..K::DIGITS {
                    let bin = place as usize * BINS + usize::from(key.digit(place));
                    if let Some(count) = counts.get(bin * copies + (rank & (copies - 1))) {
                        count.fetch_add(1, Relaxed);
                    }
                });
            }
        });
        start += grid::shape().x as usize * tile_len;
    }
    block::sync();
    for bin in block::stride(K::DIGITS as usize * BINS) {
        let each =
            (0..copies).map(|copy| counts.load(bin * copies + ((bin + copy) & (copies - 1))));
        let count = each.fold(0, u32::wrapping_add);
        if let Some(total) = state.get(bins_at(0) + bin).filter(|_| count != 0) {
            total.fetch_add(count.into(), Relaxed);
        }
    }
    block::sync();
    let counted = state.get(COUNTED).filter(|_| rank == 0).map(|it| it.fetch_add(1, AcqRel));
    if block::sync_any(counted == Some(u64::from(grid::shape().x) - 1)) {
        find_ends(K::DIGITS, len, state);
    }
}

/// Turns each bin's count into its end, and notes which digits need a pass.
#[inline(always)]
fn find_ends(digits: u32, len: usize, state: &[Atomic<u64>]) {
    let (bin, mut needed) = (thread::rank() as usize, 0);
    for place in 0..digits {
        let bins = state.part(bins_at(place), BINS);
        let count = bins.load(bin);
        bins.store(bin, block::inclusive_scan(count, u64::wrapping_add));
        needed |= u64::from(!block::sync_any(count == len as u64)) << place;
    }
    if bin == 0 {
        state.store(NEEDED, needed);
    }
}
