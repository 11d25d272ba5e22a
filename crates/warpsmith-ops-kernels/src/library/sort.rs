//! The kernels around the [radix sort](warpsmith_algorithms::radix), for keys and values of 4 or 8 bytes.

use warpsmith_algorithms::radix::{self, BINS, COUNTS, HISTOGRAM_THREADS, Room, THREADS};
use warpsmith_algorithms::{RadixKey, stages};
use warpsmith_device::{Atomic, Cell, Pod, Shared, kernel};

/// A key is the same each time that it is read, so no digit needs keeping.
const NO_DIGITS: Option<&[Cell<u8>]> = None;

/// The bits of a key.
pub trait Bits: Pod + RadixKey {
    /// An unsigned integer in the order of the key. The first of the `flips` applies to every key, and the second to
    /// one whose sign bit is set.
    fn ordered(self, flips: [Self; 2]) -> Self;
}

macro_rules! bits {
    ($($type:ty),*) => {$(
        impl Bits for $type {
            #[inline(always)]
            fn ordered(self, [always, if_negative]: [Self; 2]) -> Self {
                self ^ always ^ (self.cast_signed() >> (Self::BITS - 1)).cast_unsigned() & if_negative
            }
        }
    )*};
}
bits!(u32, u64);

/// Fills the bins of the `state`.
#[kernel(block = HISTOGRAM_THREADS, min_blocks = 2, instances(<u32>, <u64>))]
pub fn sort_histogram<K: Bits + Pod>(
    keys: &[Cell<K>],
    flips: [K; 2],
    state: &[Atomic<u64>],
    mut counts: Shared<[u32]>,
) {
    radix::histogram::<K, K, 8>(
        keys,
        keys.len(),
        |_, &key| key.ordered(flips),
        counts.atomics(),
        state,
    );
}

/// A pass over keys. A thread holds `ROWS` of them.
#[kernel(block = THREADS, min_blocks = 2, instances(<u32, 32>, <u64, 24>))]
pub fn sort_keys<K: Bits + Pod, const ROWS: usize>(
    place: u32,
    flips: [K; 2],
    keys: &[Cell<K>],
    spare_keys: &[Cell<K>],
    state: &[Atomic<u64>],
    mut tile: Shared<[K]>,
    mut counts: Shared<[u32; COUNTS]>,
    mut offsets: Shared<[usize; BINS]>,
) {
    let room = Room {
        tile: tile.cells(),
        counts: counts.atomics(),
        offsets: offsets.cells(),
        digits: NO_DIGITS,
    };
    radix::pass::<K, K, _, ROWS>([keys, spare_keys], place, |&key| key.ordered(flips), room, state);
}

/// A pass over keys and their values.
#[kernel(block = THREADS, min_blocks = 2, instances(<u32, u32, 24>, <u32, u64, 16>, <u64, u32, 16>, <u64, u64, 12>))]
pub fn sort_pairs<K: Bits + Pod, V: Pod, const ROWS: usize>(
    place: u32,
    flips: [K; 2],
    keys: &[Cell<K>],
    spare_keys: &[Cell<K>],
    values: &[Cell<V>],
    spare_values: &[Cell<V>],
    state: &[Atomic<u64>],
    mut tile_keys: Shared<[K]>,
    mut tile_values: Shared<[V]>,
    mut counts: Shared<[u32; COUNTS]>,
    mut offsets: Shared<[usize; BINS]>,
) {
    // With lengths that are known to be equal, one check serves for a key and its value.
    let (spare_keys, values, spare_values) =
        (&spare_keys[..keys.len()], &values[..keys.len()], &spare_values[..keys.len()]);
    let tile_len = tile_keys.len();
    let tile = (tile_keys.cells(), &tile_values.cells()[..tile_len]);
    let room = Room { tile, counts: counts.atomics(), offsets: offsets.cells(), digits: NO_DIGITS };
    let (arrays, key) =
        ([(keys, values), (spare_keys, spare_values)], |&(key, _): &(K, V)| key.ordered(flips));
    radix::pass::<_, K, _, ROWS>(arrays, place, key, room, state);
}

/// Copies `spare` to `data` if the passes, which had so many `tiles`, have left the result there.
#[kernel(block = 256, instances(<u32>, <u64>))]
pub fn sort_restore<T: Pod>(
    data: &[Cell<T>],
    spare: &[Cell<T>],
    tiles: usize,
    state: &[Atomic<u64>],
) {
    stages::restore(state, tiles, false, [data, spare], data.len());
}
