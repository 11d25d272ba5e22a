//! What keeps a sort from losing elements.
//!
//! A sort is a row of launches, its *stages*, each of which moves all elements between the data and a spare
//! array. A stage can fail, because a closure panics or contradicts itself. It has then left its source as it
//! was, so the later stages do nothing, and [`restore`] puts the last whole result in the data.
//!
//! The first word of a sort's state counts the tiles that have been moved, over all stages. It starts as 0.

use warpsmith_device::atomic::Ordering::Relaxed;
use warpsmith_device::{Atomic, block, grid, thread, unroll};

use crate::Store;

/// Whether so many `stages` of so many `tiles` are whole.
#[inline(always)]
pub(crate) fn are_whole(state: &[Atomic<u64>], stages: u32, tiles: usize) -> bool {
    state.load(0) >= u64::from(stages) * tiles as u64
}

/// Counts this block's tile as moved. No thread may be able to fail after this.
#[inline(always)]
pub(crate) fn count_tile(state: &[Atomic<u64>]) {
    if let Some(moved) = state.first().filter(|_| thread::rank() == 0) {
        moved.fetch_add(1, Relaxed);
    }
}

/// The blocks to launch for [`restore`]. They mostly have nothing to do, so they are few.
#[inline]
pub fn restore_blocks(tiles: usize, multiprocessors: u32) -> usize {
    tiles.min(8 * multiprocessors as usize)
}

/// Copies the `len` elements of `spare` to `data` if the last whole stage wrote them there. The first stage
/// either does, or `starts_in_place`. Any grid will do.
#[inline(always)]
pub fn restore<T: Copy, S: Store<T>>(
    state: &[Atomic<u64>],
    tiles: usize,
    starts_in_place: bool,
    [data, spare]: [S; 2],
    len: usize,
) {
    const ROWS: usize = 4;
    let moves = (state.load(0) / tiles.max(1) as u64).saturating_sub(starts_in_place.into());
    let (rank, threads) = (thread::rank() as usize, block::size() as usize);
    let mut start = block::index().x as usize * threads * ROWS;
    while moves % 2 == 1 && start < len {
        let (from, to) = (spare.part(start, threads * ROWS), data.part(start, threads * ROWS));
        let items: [T; ROWS] = core::array::from_fn(|row| from.load(row * threads + rank));
        unroll!(for row in 0..ROWS {
            to.store(row * threads + rank, items[row]);
        });
        start += grid::shape().x as usize * threads * ROWS;
    }
}
