//! The kernel around the [scan](warpsmith_algorithms::scan).
//!
//! Users have stored PTX of this kernel, so its parameters, its tile's length and the size of its records are fixed.

use core::marker::PhantomData;

pub use warpsmith_algorithms::scan::{SPANS, THREADS};
use warpsmith_algorithms::{Board, LANES, Plain, fold, scan};
use warpsmith_device::{Atomic, Cell, block, unroll, warp};

use crate::operator::Using;
use crate::{Operator, tile};

/// The chunks that a thread holds.
pub const fn rows<T>() -> usize {
    tile::rows::<T>(48)
}

/// The elements of a block's tile.
pub const fn tile_len<T>() -> usize {
    THREADS * tile::chunk::<T>() * rows::<T>()
}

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
            mut spans: ::warpsmith_device::Shared<[<$operator as $crate::Operator>::Value; $crate::scan::SPANS]>,
        ) {
            $crate::scan::run::<
                $operator,
                { $crate::tile::chunk::<<$operator as $crate::Operator>::Value>() },
                { $crate::scan::rows::<<$operator as $crate::Operator>::Value>() },
            >(exclusive, input, output, progress, spans.cells())
        }
    };
}

/// The grid has a block for each tile, and `spans` is as the algorithm needs. `progress` is a board
/// that starts as zeros.
#[inline(always)]
pub fn run<O: Operator, const N: usize, const V: usize>(
    exclusive: bool,
    input: &[O::Value],
    output: &[Cell<O::Value>],
    progress: &[Atomic<u64>],
    spans: &[Cell<O::Value>],
) {
    let (monoid, span) =
        (&Using::<O>(PhantomData), block::rank() * (THREADS / LANES) + warp::index() as usize);
    let (mut chunks, mut totals) = (tile::load::<O, N, V>(input, span), [O::IDENTITY; V]);
    unroll!(for row in 0..V {
        totals[row] = fold(monoid, chunks[row]);
    });
    let mut sums = scan::before_chunks(monoid, totals, spans, &Board::<Plain>::new(progress, 1));
    unroll!(for i in 0..V * N {
        let before = sums[i / N];
        sums[i / N] = O::combine(before, chunks[i / N][i % N]);
        chunks[i / N][i % N] = if exclusive { before } else { sums[i / N] };
    });
    tile::store(output, span, chunks);
}
