//! Keeps the flagged elements.

use core::array::from_fn;

use warpsmith_algorithms::scan::{SPANS, THREADS};
use warpsmith_algorithms::{Board, LANES, Plain, select as algorithm};
use warpsmith_device::{Atomic, Cell, Pod, Shared, block, kernel, warp};

const ROWS: usize = 20;
/// The elements that a block takes.
pub const TILE: usize = THREADS * ROWS;

/// Copies the `values` whose `flags` are set to the start of `out`. `board` starts as zeros.
#[kernel(block = THREADS, min_blocks = 3, instances(<u8>, <u16>, <u32>, <u64>))]
pub fn select<T: Pod>(
    values: &[T],
    flags: &[bool],
    out: &[Cell<T>],
    count: &Cell<usize>,
    board: &[Atomic<u64>],
    mut packed: Shared<[T; TILE]>,
    mut spans: Shared<[usize; SPANS]>,
) {
    let first =
        block::rank() * TILE + warp::index() as usize * LANES * ROWS + warp::lane() as usize;
    let (values, flags) =
        (values.get(first..).unwrap_or_default(), flags.get(first..).unwrap_or_default());
    let own: [(T, bool); ROWS] = from_fn(|row| {
        (
            values.get(row * LANES).copied().unwrap_or(T::zeroed()),
            flags.get(row * LANES) == Some(&true),
        )
    });
    let (chunk, board) =
        (|row: usize| [own[row].1.then_some(own[row].0)], Board::<Plain>::new(board, 1));
    if let Some(kept) =
        algorithm::run::<T, _, 1, ROWS>(chunk, packed.cells(), spans.cells(), &board, out)
    {
        count.set(kept);
    }
}
