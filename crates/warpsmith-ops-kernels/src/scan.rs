//! Scan in one pass, by decoupled look-back (Merrill and Garland, 2016).
//!
//! A block scans one tile, publishes its total, and combines the totals of earlier tiles until it
//! meets one that has published its whole prefix. Tiles are taken by ticket, so a block waits only
//! for blocks that are already running.

use warpsmith_device::atomic::Ordering::Relaxed;
use warpsmith_device::{Atomic, Cell, Pod, block, thread, unroll, warp};

use crate::{Operator, tile};

/// Threads in a block.
pub const THREADS: usize = 256;

/// The chunks that a thread holds.
pub const fn rows<T>() -> usize {
    tile::rows::<T>(48)
}

/// The elements of a block's tile.
pub const fn tile_len<T>() -> usize {
    THREADS * tile::chunk::<T>() * rows::<T>()
}

/// The words of one tile's record.
///
/// Each holds 32 bits of the value under a copy of the state, and a reader takes the value only if
/// the copies agree. So a record of any size needs no fence.
const fn record_len<T>() -> usize {
    size_of::<T>().div_ceil(4)
}

/// Where a tile's record starts. Each has its own 32-byte sectors, as has the ticket counter before
/// them: with neighbours in one sector, the whole scan is a sixth slower.
pub const fn record_start<T>(tile: usize) -> usize {
    (tile + 1) * record_len::<T>().next_multiple_of(4)
}

const PENDING: u32 = 0;
/// The record holds the total of its own tile.
pub const TOTAL: u32 = 1;
/// The record holds the total of all tiles up to and including its own.
pub const PREFIX: u32 = 2;

/// Defines a kernel for `warpsmith_ops::Scan`, from a name and an [`Operator`].
///
/// ```
/// use warpsmith_ops_kernels::{Min, scan_kernel};
///
/// scan_kernel! {
///     /// The least value so far.
///     pub least_so_far: Min<f64>
/// }
/// ```
#[macro_export]
macro_rules! scan_kernel {
    ($(#[$attribute:meta])* $visibility:vis $name:ident: $operator:ty) => {
        #[::warpsmith_device::kernel(block = $crate::scan::THREADS, min_blocks = 3)]
        $(#[$attribute])*
        $visibility fn $name(
            exclusive: bool,
            input: &[<$operator as $crate::Operator>::Value],
            output: &[::warpsmith_device::Cell<<$operator as $crate::Operator>::Value>],
            progress: &[::warpsmith_device::Atomic<u64>],
            mut spans: ::warpsmith_device::Shared<[<$operator as $crate::Operator>::Value; $crate::scan::THREADS / 32]>,
        ) {
            $crate::scan::run::<
                $operator,
                { $crate::tile::chunk::<<$operator as $crate::Operator>::Value>() },
                { $crate::scan::rows::<<$operator as $crate::Operator>::Value>() },
            >(exclusive, input, output, progress, spans.cells())
        }
    };
}

/// The grid has a block for each tile, and `spans` an element for each warp. `progress` is the next
/// ticket, then each tile's record, and starts as zeros.
#[inline(always)]
pub fn run<O: Operator, const N: usize, const V: usize>(
    exclusive: bool,
    input: &[O::Value],
    output: &[Cell<O::Value>],
    progress: &[Atomic<u64>],
    spans: &[Cell<O::Value>],
) {
    let ticket = if thread::rank() == 0 { progress[0].fetch_add(1, Relaxed) } else { 0 };
    let tile = block::broadcast(ticket as u32) as usize;
    let start = tile * block::size() as usize * N * V;
    let mut chunks = tile::load::<O, N, V>(&input[start..]);

    let mut span = O::IDENTITY;
    unroll!(for row in 0..V {
        let (mut sum, all) = across_lanes::<O>(span, tile::fold::<O, N>(chunks[row]));
        unroll!(for i in 0..N {
            let before = sum;
            sum = O::combine(before, chunks[row][i]);
            chunks[row][i] = if exclusive { before } else { sum };
        });
        span = all;
    });

    if warp::lane() == 0 {
        spans[warp::index() as usize].set(span);
    }
    block::sync();
    if warp::index() == 0 {
        let own = spans.get(warp::lane() as usize);
        let (before, total) = across_lanes::<O>(O::IDENTITY, own.map_or(O::IDENTITY, Cell::get));
        publish(progress, tile, TOTAL, total);
        let earlier = look_back::<O>(progress, tile);
        publish(progress, tile, PREFIX, O::combine(earlier, total));
        if let Some(own) = own {
            own.set(O::combine(earlier, before));
        }
    }
    block::sync();

    let earlier = spans[warp::index() as usize].get();
    unroll!(for i in 0..V * N {
        chunks[i / N][i % N] = O::combine(earlier, chunks[i / N][i % N]);
    });
    tile::store(&output[start..], chunks);
}

/// `first` combined with the values of the lanes before this one, and with those of all lanes.
#[inline(always)]
fn across_lanes<O: Operator>(first: O::Value, value: O::Value) -> (O::Value, O::Value) {
    let through = warp::inclusive_scan(value, O::combine);
    let previous = warp::shuffle_up(through, 1);
    let before = if warp::lane() == 0 { first } else { O::combine(first, previous) };
    (before, O::combine(first, warp::shuffle(through, warp::SIZE - 1)))
}

/// The total of the tiles before `end`. A warp reads 32 records at a time.
#[inline(always)]
fn look_back<O: Operator>(progress: &[Atomic<u64>], mut end: usize) -> O::Value {
    let mut later = O::IDENTITY;
    loop {
        let tile = (end + warp::lane() as usize).checked_sub(warp::SIZE as usize);
        let (state, value) = tile.map_or((PREFIX, O::IDENTITY), |tile| read(progress, tile));
        let prefixes = warp::ballot(state == PREFIX);
        let needed = warp::lane() >= prefixes.checked_ilog2().unwrap_or(0);
        if warp::any(needed && state == PENDING) {
            continue;
        }
        later =
            O::combine(warp::reduce(if needed { value } else { O::IDENTITY }, O::combine), later);
        if prefixes != 0 {
            return later;
        }
        end -= warp::SIZE as usize;
    }
}

/// Writes a tile's record, from the warp's first lane.
#[inline(always)]
fn publish<T: Pod>(progress: &[Atomic<u64>], tile: usize, state: u32, value: T) {
    if warp::lane() == 0 {
        let bytes = bytemuck::bytes_of(&value);
        unroll!(for word in 0..record_len::<T>() {
            let bits = u32::from_le_bytes(core::array::from_fn(|i| {
                bytes.get(word * 4 + i).copied().unwrap_or(0)
            }));
            progress[record_start::<T>(tile) + word]
                .store(u64::from(state) << 32 | u64::from(bits), Relaxed);
        });
    }
}

/// A tile's state and value.
#[inline(always)]
fn read<T: Pod>(progress: &[Atomic<u64>], tile: usize) -> (u32, T) {
    let (mut state, mut value) = (TOTAL | PREFIX, T::zeroed());
    let bytes = bytemuck::bytes_of_mut(&mut value);
    unroll!(for word in 0..record_len::<T>() {
        let both = progress[record_start::<T>(tile) + word].load(Relaxed);
        // The states have no bit in common, so copies that differ give `PENDING`.
        state &= (both >> 32) as u32;
        unroll!(for i in 0..4 {
            if let Some(byte) = bytes.get_mut(word * 4 + i) {
                *byte = (both >> (8 * i)) as u8;
            }
        });
    });
    (state, value)
}
