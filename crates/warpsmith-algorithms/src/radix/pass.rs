//! Moves the elements into the order of one digit, with a block for each tile.
//!
//! A block counts its tile's digits and publishes the counts. It sorts the tile in shared memory, adds up the
//! counts of earlier tiles by decoupled look-back, and writes each bin's run to its place.

use core::array::from_fn;

use warpsmith_device::atomic::Ordering::Relaxed;
use warpsmith_device::{Atomic, Block, block, grid, thread, unroll, warp};

use super::{BINS, NEEDED, bins_at};
use crate::store::specialised;
use crate::{LANES, RadixKey, Store, stages};

/// Threads in a block.
pub const THREADS: usize = 384;
/// The counts that a block needs in shared memory: one for each bin of each warp.
pub const COUNTS: usize = THREADS / LANES * BINS;

/// The items that a thread holds, if each has this `size`.
#[inline(always)]
pub const fn rows(size: usize) -> usize {
    match size {
        ..=4 => 32,
        5..=8 => 24,
        9..=12 => 16,
        13..=16 => 12,
        _ => 6,
    }
}

/// The length of a tile whose items take so many `bytes` of shared memory each. Longer tiles write longer runs,
/// which is faster, so it is all that the threads hold, unless a block's `shared_bytes` are too few for that.
#[inline]
pub fn tile_len(rows: usize, bytes: usize, shared_bytes: usize) -> usize {
    // This leaves some for the block's scan, and for naming each thread's element.
    let others = COUNTS * size_of::<u32>() + BINS * size_of::<usize>() + 4096;
    (THREADS * rows).min((shared_bytes - others) / bytes)
}

/// A block's shared memory.
pub struct Room<'a, S, O, D> {
    /// Room for the tile, which gives its length.
    pub tile: S,
    /// There are [`COUNTS`].
    pub counts: &'a [Atomic<u32, Block>],
    /// An element for each bin: how far its run moves from the tile to the output.
    pub offsets: O,
    /// Room for each element's digit, unless `key` is known to give the same key each time.
    pub digits: Option<D>,
}

/// Sorts the items by the digit at `place`. A thread holds up to `ROWS` of them.
///
/// If `key` contradicts what it gave the histogram, some bin overflows, and the stage fails before any two
/// items could get one place.
#[inline(always)]
pub fn pass<T: Copy, K: RadixKey, S: Store<T>, const ROWS: usize>(
    [data, spare]: [S; 2],
    place: u32,
    key: impl Fn(&T) -> K,
    room: Room<'_, impl Store<T>, impl Store<usize>, impl Store<u8>>,
    state: &[Atomic<u64>],
) {
    let (rank, tile) = (thread::rank() as usize, block::index().x as usize);
    let needed = state.load(NEEDED);
    let stage = (needed & ((1 << place) - 1)).count_ones();
    let is_due =
        (needed >> place & 1 == 1) & stages::are_whole(state, stage, grid::shape().x as usize);
    // A row has a constant length, so no digit needs a check.
    let rows_of_counts = room.counts.as_chunks::<BINS>().0;
    let own_counts = &rows_of_counts[(warp::index() as usize).min(rows_of_counts.len() - 1)][..];
    unroll!(for row in 0..BINS / LANES {
        own_counts.store(row * LANES + warp::lane() as usize, 0);
    });
    if !block::sync_all(is_due) {
        return;
    }

    // The places past the end count as the last bin's, so they come last in the sorted tile.
    let (from, to) = if stage.is_multiple_of(2) { (data, spare) } else { (spare, data) };
    let (most, lane) = (THREADS * ROWS, warp::lane() as usize);
    let from = from.part(tile * room.tile.count(), room.tile.count().min(most));
    let (left, span) =
        (from.count(), from.part(warp::index() as usize * LANES * ROWS, LANES * ROWS));
    let (items, digits) = specialised(
        span.count() == LANES * ROWS,
        #[inline(always)]
        || {
            let has = |row| row * LANES + lane < span.count();
            let items: [T; ROWS] =
                from_fn(|row| if span.count() == 0 { from } else { span }.load(row * LANES + lane));
            let mut digits = Digits::default();
            unroll!(for row in 0..ROWS {
                digits.set(row, if has(row) { key(&items[row]).digit(place) } else { u8::MAX });
            });
            (items, digits)
        },
    );
    unroll!(for row in 0..ROWS {
        if let Some(count) = own_counts.get(usize::from(digits.get(row))) {
            count.fetch_add(1, Relaxed);
        }
    });
    block::sync();

    let (has_bin, warps) = (rank < BINS, THREADS / LANES);
    let bin = Bin { words: state.part(bins_at(K::DIGITS) + rank, usize::MAX), tile, place };
    let counted =
        if has_bin { (0..warps).map(|warp| room.counts.load(warp * BINS + rank)).sum() } else { 0 };
    let count = u64::from(counted) - if rank == BINS - 1 { (most - left) as u64 } else { 0 };
    if has_bin && tile != 0 {
        bin.publish(OWN, count);
    }
    let run_start = block::exclusive_scan(counted, 0, u32::wrapping_add);
    if has_bin {
        let mut next = run_start;
        for warp in 0..warps {
            let count = room.counts.load(warp * BINS + rank);
            room.counts.store(warp * BINS + rank, next);
            next += count;
        }
    }
    // The count is 0, which no compiler knows. Otherwise it would keep each count's address from the loop above,
    // and run out of registers.
    let zero = block::sync_count(false);
    let digits = Digits(digits.0.map(|four| four ^ zero));

    unroll!(for row in 0..ROWS {
        let at = take_place(own_counts, digits.get(row)) as usize;
        room.tile.store(at, items[row]);
        room.digits.inspect(|kept| kept.store(at, digits.get(row)));
    });

    let mut fits = true;
    if has_bin {
        let ends = state.part(bins_at(place), BINS);
        let end = ends.load(rank);
        let start = if tile == 0 { ends.load(rank.wrapping_sub(1)) } else { bin.look_back() };
        bin.publish(THROUGH, start + count);
        room.offsets.store(rank, (start as usize).wrapping_sub(run_start as usize));
        fits = start + count <= end;
    }
    if !block::sync_all(fits) {
        return;
    }
    stages::count_tile(state);
    let sorted = |at| {
        let item = room.tile.load(at);
        let digit = room.digits.map_or_else(|| key(&item).digit(place), |kept| kept.load(at));
        (room.offsets.load(digit.into()), item)
    };
    if left == most && room.tile.count() == most && to.count() <= u32::MAX as usize {
        // A store's check is a branch, across which no load moves, so a few rows are loaded ahead.
        const AHEAD: usize = 6;
        unroll!(for batch in 0..ROWS.div_ceil(AHEAD) {
            let at = |i: usize| (batch * AHEAD + i).min(ROWS - 1) * THREADS + rank;
            let loaded: [_; AHEAD] = from_fn(|i| sorted(at(i)));
            unroll!(for i in 0..AHEAD.min(ROWS - batch * AHEAD) {
                to.store((loaded[i].0 as u32).wrapping_add(at(i) as u32) as usize, loaded[i].1);
            });
        });
    } else {
        for (at, (offset, item)) in block::stride(left).map(|at| (at, sorted(at))) {
            to.store(offset.wrapping_add(at), item);
        }
    }
}

/// The digits of a thread's items, four to a register.
#[derive(Default)]
struct Digits([u32; rows(1) / 4]);

impl Digits {
    #[inline(always)]
    fn set(&mut self, row: usize, digit: u8) {
        self.0[row / 4] |= u32::from(digit) << (row % 4 * 8);
    }

    #[inline(always)]
    fn get(&self, row: usize) -> u8 {
        (self.0[row / 4] >> (row % 4 * 8)) as u8
    }
}

/// Gives each lane the next free place of its `digit`'s bin, in the order of the lanes.
#[inline(always)]
fn take_place(next: &[Atomic<u32, Block>], digit: u8) -> u32 {
    let peers = warp::match_any(digit);
    let place =
        next.load(digit.into()).wrapping_add((peers & ((1 << warp::lane()) - 1)).count_ones());
    warp::sync();
    if peers & !1 << warp::lane() == 0 {
        next.store(digit.into(), place.wrapping_add(1));
    }
    warp::sync();
    place
}

/// A word holds the count of its own tile.
const OWN: u64 = 1;
/// A word holds where the next tile's run starts in the output.
const THROUGH: u64 = 2;
/// The bits of a word below its tag.
const COUNT_BITS: u32 = 56;

/// One bin's word of each tile. A word's tag grows from pass to pass, so the words are cleared only once.
struct Bin<'a> {
    /// From the first tile's word on.
    words: &'a [Atomic<u64>],
    tile: usize,
    place: u32,
}

impl Bin<'_> {
    #[inline(always)]
    fn tag(&self, kind: u64) -> u64 {
        u64::from(self.place) * THROUGH + kind
    }

    #[inline(always)]
    fn publish(&self, kind: u64, count: u64) {
        self.words.store(self.tile * BINS, self.tag(kind) << COUNT_BITS | count);
    }

    /// Where this tile's run starts in the output.
    #[inline(always)]
    fn look_back(&self) -> u64 {
        // Dozens of tiles start during one trip to memory, so the walk reads several words in each.
        const BATCH: usize = 8;
        let (mut unread, mut start) = (self.tile, 0);
        loop {
            let words: [u64; BATCH] =
                from_fn(|i| self.words.load(unread.saturating_sub(i + 1) * BINS));
            unroll!(for i in 0..BATCH {
                if words[i] >> COUNT_BITS < self.tag(OWN) {
                    break;
                }
                (unread, start) = (unread - 1, start + words[i] % (1 << COUNT_BITS));
                if words[i] >> COUNT_BITS == self.tag(THROUGH) {
                    return start;
                }
            });
        }
    }
}
