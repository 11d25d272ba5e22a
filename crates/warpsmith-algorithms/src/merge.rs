//! A stable merge sort, by merge paths (Odeh and others, 2012).
//!
//! [`sort_tiles`] is the first [stage](crate::stages). Each later one doubles the sorted runs: [`split`] finds
//! where each tile of the output starts in its two runs, and [`merge`] fills the tiles. Both stages have a block
//! for each tile, in which a thread holds `ITEMS` neighbouring elements. An odd number spares bank conflicts.
//!
//! If `less` is not an order, two threads may disagree on where one's part ends and the next one's starts. They
//! compare, and the stage fails before an element is lost.
//!
//! The sort's state is an array of [`state_len`] words, of which the first starts as 0.

use core::array::from_fn;

use warpsmith_device::{Atomic, block, grid, thread, unroll};

use crate::{Store, specialised, stages};

/// The words of the state: the count of moved tiles, and each tile's split.
#[inline(always)]
pub const fn state_len(tiles: usize) -> usize {
    1 + tiles
}

/// A block's shared memory.
#[derive(Clone, Copy, Debug)]
pub struct Room<S, P> {
    /// Room for the tile.
    pub tile: S,
    /// An element for each thread: where its part starts in the earlier run.
    pub starts: P,
}

/// Finds how many of the first `taken` elements of a merge come from the earlier run. `precedes(later, earlier)`
/// says whether an element of the later run goes before one of the earlier run.
macro_rules! merge_path {
    ($lens:expr, $taken:expr, $precedes:expr) => {{
        let ([earlier, later], taken) = ($lens, $taken);
        let (mut low, mut high) = (taken - taken.min(later), taken.min(earlier));
        while low < high {
            let middle = (low + high) / 2;
            (low, high) = if $precedes(taken - 1 - middle, middle) {
                (low, middle)
            } else {
                (middle + 1, high)
            };
        }
        low
    }};
}

/// Sorts each tile of the `len` elements of `from` into `to`, which may be the same array.
#[inline(always)]
pub fn sort_tiles<T: Copy, S: Store<T>, const ITEMS: usize>(
    [from, to]: [S; 2],
    len: usize,
    less: impl Fn(&T, &T) -> bool,
    room: Room<impl Store<T>, impl Store<u32>>,
    state: &[Atomic<u64>],
) {
    let (start, left) = tile_of::<ITEMS>(len);
    let (from, first) = (from.part(start, tile_len::<ITEMS>()), thread::rank() * ITEMS as u32);
    room.fill::<T, ITEMS>(from.count() == tile_len::<ITEMS>(), |at| from.load(at as usize));
    let items = specialised(
        left as usize == tile_len::<ITEMS>(),
        #[inline(always)]
        || {
            let mut items: [T; ITEMS] = from_fn(|i| room.tile.load(first as usize + i));
            // Swaps of neighbours keep equal elements in order.
            unroll!(
                1,
                for _ in 0..ITEMS.div_ceil(2) {
                    unroll!(for step in 0..ITEMS - 1 {
                        let i =
                            if step < ITEMS / 2 { 2 * step } else { 2 * (step - ITEMS / 2) + 1 };
                        let (a, b) = (items[i], items[i + 1]);
                        let swaps = first + i as u32 + 1 < left && less(&b, &a);
                        (items[i], items[i + 1]) = if swaps { (b, a) } else { (a, b) };
                    });
                }
            );
            items
        },
    );
    room.put(items);
    block::sync();

    let mut group = 2;
    while group <= block::size() {
        let (earlier, run_len) =
            ((thread::rank() & !(group - 1)) * ITEMS as u32, group / 2 * ITEMS as u32);
        let bounds =
            [earlier, earlier + run_len, earlier + 2 * run_len].map(|bound| bound.min(left));
        if !room.merge::<T, ITEMS>(bounds, thread::rank() & (group - 1) == group - 1, &less) {
            return;
        }
        group *= 2;
    }
    room.empty::<T, ITEMS>(to.part(start, tile_len::<ITEMS>()), state);
}

/// The two runs that a `stage` merges into a `tile`: where the earlier one starts, and both lengths.
#[inline(always)]
fn runs(len: usize, tile_len: usize, tile: usize, stage: u32) -> (usize, [usize; 2]) {
    let (start, run_len) = ((tile >> stage << stage) * tile_len, tile_len << (stage - 1));
    let earlier = run_len.min(len - start);
    (start, [earlier, run_len.min(len - start - earlier)])
}

/// Finds the splits for a `stage`, which counts from 1. It has a thread for each tile.
#[inline(always)]
pub fn split<T: Copy>(
    from: impl Store<T>,
    [len, tile_len]: [usize; 2],
    stage: u32,
    less: impl Fn(&T, &T) -> bool,
    state: &[Atomic<u64>],
) {
    let (tile, tiles) = (thread::global_index().x, len.div_ceil(tile_len));
    if tile < tiles && stages::are_whole(state, stage, tiles) {
        let (start, lens) = runs(len, tile_len, tile, stage);
        let precedes =
            |later, earlier| less(&from.load(start + lens[0] + later), &from.load(start + earlier));
        state.store(1 + tile, merge_path!(lens, tile * tile_len - start, precedes) as u64);
    }
}

/// Merges pairs of runs of `from` into `to`, at the splits of this `stage`.
#[inline(always)]
pub fn merge<T: Copy, S: Store<T>, const ITEMS: usize>(
    [from, to]: [S; 2],
    len: usize,
    stage: u32,
    less: impl Fn(&T, &T) -> bool,
    room: Room<impl Store<T>, impl Store<u32>>,
    state: &[Atomic<u64>],
) {
    let (tile, (tile_start, left)) = (block::index().x as usize, tile_of::<ITEMS>(len));
    let (start, lens) = runs(len, tile_len::<ITEMS>(), tile, stage);
    let (before, through) = (tile_start - start, tile_start - start + left as usize);
    let [low, high] = [tile, tile + 1].map(|tile| state.load(1 + tile) as usize);
    let low = if before == 0 { 0 } else { low };
    let high = if through == lens[0] + lens[1] { lens[0] } else { high };
    // Nothing is assumed of the splits, since `less` may have panicked before some were found.
    let is_possible = low <= high.min(before)
        && high <= lens[0].min(low + left as usize)
        && through <= lens[1] + high;
    if !block::sync_all(is_possible & stages::are_whole(state, stage, grid::shape().x as usize)) {
        return;
    }
    // Both parts are indexed by the place in the tile.
    let earlier = (high - low) as u32;
    let [a, b] =
        [low, lens[0] + before - high].map(|first| from.part(start + first, tile_len::<ITEMS>()));
    let is_whole = a.count() == tile_len::<ITEMS>() && b.count() == tile_len::<ITEMS>();
    room.fill::<T, ITEMS>(is_whole, |at| if at < earlier { a } else { b }.load(at as usize));
    if room.merge::<T, ITEMS>([0, earlier, left], thread::rank() + 1 == block::size(), &less) {
        room.empty::<T, ITEMS>(to.part(tile_start, tile_len::<ITEMS>()), state);
    }
}

#[inline(always)]
fn tile_len<const ITEMS: usize>() -> usize {
    block::size() as usize * ITEMS
}

/// Where this block's tile starts, and its length.
#[inline(always)]
fn tile_of<const ITEMS: usize>(len: usize) -> (usize, u32) {
    let start = block::index().x as usize * tile_len::<ITEMS>();
    (start, tile_len::<ITEMS>().min(len - start) as u32)
}

impl<S: Copy, P: Store<u32>> Room<S, P> {
    /// Loads the tile, with neighbouring lanes on neighbouring elements. The room past the
    /// input's end gets other elements, so all of it can be read. It ends with a barrier.
    #[inline(always)]
    fn fill<T: Copy, const ITEMS: usize>(self, is_whole: bool, element: impl Fn(u32) -> T)
    where
        S: Store<T>,
    {
        let at = |row: usize| row as u32 * block::size() + thread::rank();
        let items: [T; ITEMS] = specialised(
            is_whole,
            #[inline(always)]
            || from_fn(|row| element(at(row))),
        );
        unroll!(for row in 0..ITEMS {
            self.tile.store(at(row) as usize, items[row]);
        });
        block::sync();
    }

    /// Copies the tile out in the same way, and counts it as moved.
    #[inline(always)]
    fn empty<T: Copy, const ITEMS: usize>(self, to: impl Store<T>, state: &[Atomic<u64>])
    where
        S: Store<T>,
    {
        stages::count_tile(state);
        let at = |row| row * block::size() as usize + thread::rank() as usize;
        let items: [T; ITEMS] = from_fn(|row| self.tile.load(at(row)));
        specialised(
            to.count() == tile_len::<ITEMS>(),
            #[inline(always)]
            || {
                let own = to.part(thread::rank() as usize, tile_len::<ITEMS>());
                unroll!(for row in 0..ITEMS {
                    own.store(row * block::size() as usize, items[row]);
                })
            },
        );
    }

    /// Writes this thread's part of the tile.
    #[inline(always)]
    fn put<T: Copy, const ITEMS: usize>(self, items: [T; ITEMS])
    where
        S: Store<T>,
    {
        unroll!(for i in 0..ITEMS {
            self.tile.store(thread::rank() as usize * ITEMS + i, items[i]);
        });
    }

    /// Merges the two runs of the tile that have these bounds, together with the other threads whose parts lie
    /// in them. It ends with a barrier, and returns whether all threads agreed on their parts.
    #[inline(always)]
    fn merge<T: Copy, const ITEMS: usize>(
        self,
        [start, middle, end]: [u32; 3],
        has_last_part: bool,
        less: &impl Fn(&T, &T) -> bool,
    ) -> bool
    where
        S: Store<T>,
    {
        let (rank, at) = (thread::rank(), |index: u32| self.tile.load(index as usize));
        let taken = end.min(rank * ITEMS as u32) - start;
        let precedes = |later, earlier| less(&at(middle + later), &at(start + earlier));
        let split = merge_path!([middle - start, end - middle], taken, precedes);
        let (mut earlier, mut later) = (start + split, middle + taken - split);
        self.starts.store(rank as usize, earlier);

        let (mut a, mut b) = (at(earlier), at(later));
        let (mut items, sum) = ([a; ITEMS], earlier + later);
        unroll!(for i in 0..ITEMS {
            let takes_later = later < end && (earlier >= middle || less(&b, &a));
            items[i] = if takes_later { b } else { a };
            // The two indices have a known sum, so one follows from the other.
            let index = if takes_later { later } else { earlier } + 1;
            earlier = if takes_later { earlier } else { index };
            later = sum + i as u32 + 1 - earlier;
            let next = at(index);
            (a, b) = if takes_later { (a, next) } else { (next, b) };
        });
        block::sync();
        self.put(items);
        let next_start = if has_last_part { middle } else { self.starts.load(rank as usize + 1) };
        block::sync_all(earlier.min(middle) == next_start)
    }
}
