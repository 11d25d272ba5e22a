//! Reduction in one launch: each block leaves its total, and the last to finish combines them.

use core::marker::PhantomData;

use warpsmith_algorithms::{LANES, fold, reduce};
use warpsmith_device::atomic::Ordering::{AcqRel, Relaxed};
use warpsmith_device::{Atomic, Cell, block, grid, thread};

use crate::operator::Using;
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
    let monoid = &Using::<O>(PhantomData);
    let open = |span| {
        let chunks = tile::load::<O, N, V>(values, span);
        move |row: usize| fold(monoid, chunks[row])
    };
    let part =
        reduce::of_block::<_, _, V>(monoid, values.len().div_ceil(LANES * N * V), open, |_, _| {
            true
        });

    let is_last = thread::rank() == 0 && {
        parts[block::rank()].set(part);
        finished.fetch_add(1, AcqRel) as usize == grid::blocks() - 1
    };
    if block::sync_any(is_last) {
        let all = reduce::of_blocks(monoid, |block| parts[block].get());
        if is_last {
            total.set(all);
            finished.store(0, Relaxed);
        }
    }
}
