//! Reduction in one launch: each block leaves its total, and the last to finish combines them.

use warpsmith_device::atomic::Ordering::{AcqRel, Relaxed};
use warpsmith_device::{Atomic, Cell, block, grid, thread, warp};

use crate::{Operator, tile};

/// Threads in a block.
pub const THREADS: usize = 512;

/// The chunks that a thread has in flight.
pub const fn rows<T>() -> usize {
    tile::rows::<T>(32)
}

/// The elements that a block takes at a time.
pub const fn tile_len<T>() -> usize {
    THREADS * tile::chunk::<T>() * rows::<T>()
}

/// Defines a kernel for `warpsmith_ops::Reduce`, from a name and an [`Operator`].
///
/// ```
/// use warpsmith_ops_kernels::{Max, reduce_kernel};
///
/// reduce_kernel! {
///     /// The greatest value.
///     pub greatest: Max<i32>
/// }
/// ```
#[macro_export]
macro_rules! reduce_kernel {
    ($(#[$attribute:meta])* $visibility:vis $name:ident: $operator:ty) => {
        #[::warpsmith_device::kernel(block = $crate::reduce::THREADS, min_blocks = 2)]
        $(#[$attribute])*
        $visibility fn $name(
            values: &[<$operator as $crate::Operator>::Value],
            parts: &[::warpsmith_device::Cell<<$operator as $crate::Operator>::Value>],
            finished: &::warpsmith_device::Atomic<u32>,
            total: &::warpsmith_device::Cell<<$operator as $crate::Operator>::Value>,
        ) {
            $crate::reduce::run::<
                $operator,
                { $crate::tile::chunk::<<$operator as $crate::Operator>::Value>() },
                { $crate::reduce::rows::<<$operator as $crate::Operator>::Value>() },
            >(values, parts, finished, total)
        }
    };
}

/// The kernel's body. `parts` has an element for each block. `finished` must start as 0, and is 0
/// again at the end.
#[inline(always)]
pub fn run<O: Operator, const N: usize, const V: usize>(
    values: &[O::Value],
    parts: &[Cell<O::Value>],
    finished: &Atomic<u32>,
    total: &Cell<O::Value>,
) {
    let (threads, blocks) = (block::size() as usize, grid::blocks());
    let tile_len = threads * N * V;
    let load = |start| tile::load::<O, N, V>(&values[start..]).map(tile::fold::<O, N>);
    let mut part = O::IDENTITY;
    if O::COMMUTATIVE {
        let mut start = block::rank() * tile_len;
        while start < values.len() {
            part = O::combine(part, tile::fold::<O, V>(load(start)));
            start += blocks * tile_len;
        }
        part = block::reduce(part, O::combine);
    } else {
        let each = values.len().div_ceil(tile_len).div_ceil(blocks) * tile_len;
        let mut start = block::rank() * each;
        while start < values.len().min((block::rank() + 1) * each) {
            let span = tile::fold::<O, V>(load(start).map(|chunk| warp::reduce(chunk, O::combine)));
            let once = if warp::lane() == 0 { span } else { O::IDENTITY };
            part = O::combine(part, block::reduce(once, O::combine));
            start += tile_len;
        }
    }

    let is_last = thread::rank() == 0 && {
        parts[block::rank()].set(part);
        finished.fetch_add(1, AcqRel) as usize == blocks - 1
    };
    if block::sync_any(is_last) {
        let each = blocks.div_ceil(threads);
        let own = parts[..blocks].iter().skip(thread::rank() as usize * each).take(each);
        let all = block::reduce(own.map(Cell::get).fold(O::IDENTITY, O::combine), O::combine);
        if is_last {
            total.set(all);
            finished.store(0, Relaxed);
        }
    }
}
