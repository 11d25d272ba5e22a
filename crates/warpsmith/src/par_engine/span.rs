//! How a launch cuts its input into [spans](warpsmith_algorithms).

use warpsmith_algorithms::{LANES, specialised};
use warpsmith_device::{Pod, block, panics, unroll, warp};

use super::source::Source;
use crate::Device;

/// How many elements of type `T` a thread should take at a time, so that it moves 16 bytes in each access.
pub(super) const fn chunk_of<T>() -> usize {
    match size_of::<T>() {
        ..=4 | 6 | 12 => 4,
        5 | 7 | 8 => 2,
        _ => 1,
    }
}

/// The elements of a chunk, and the rows of a span.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    pub(super) chunk: usize,
    pub(super) rows: usize,
}

impl Shape {
    /// The shape in which a thread holds about `budget` bytes of the source `S`, or of what becomes of it, in at
    /// most `most_rows` rows.
    pub(super) const fn of<S: Source, T>(budget: usize, most_rows: usize) -> Self {
        let chunk = if S::CHUNK < chunk_of::<T>() { S::CHUNK } else { chunk_of::<T>() };
        let bytes = if S::BYTES > size_of::<T>() { S::BYTES } else { size_of::<T>() };
        let rows = match budget.checked_div(chunk * bytes) {
            Some(rows @ 1..) if bytes <= 32 => 1 << rows.ilog2(),
            _ => 1,
        };
        Self { chunk, rows: if rows < most_rows { rows } else { most_rows } }
    }
}

/// Calls a method with a constant [`Shape`] as its generic arguments. rustc generates only that instance.
macro_rules! with_shape {
    ($shape:expr, $job:ident.$method:ident $arguments:tt) => {
        with_shape!(@ $shape, $job.$method $arguments, 1 1, 1 2, 1 4, 1 8, 2 1, 2 2, 2 4, 2 8, 4 1, 4 2, 4 4)
    };
    (@ $shape:expr, $job:ident.$method:ident $arguments:tt, $($chunk:literal $rows:literal),*) => {
        $(if const { $shape.chunk == $chunk && $shape.rows == $rows } {
            $job.$method::<$chunk, $rows> $arguments
        } else)* {
            $job.$method::<4, 8> $arguments
        }
    };
}
pub(super) use with_shape;

/// What every thread of a launch must agree on. It is a parameter of its own, so that the compiler can prove
/// that, whatever the closures do.
#[derive(Clone, Copy, Default, Pod)]
#[repr(C)]
pub(super) struct Plan {
    pub(super) len: usize,
    pub(super) spans: usize,
    /// How many elements, or counts, a block of a sort has in shared memory.
    pub(super) tile_len: usize,
    /// 1 if a span has just one element for each lane, and otherwise 0.
    is_narrow: u32,
    /// The board's tag, or a sort's stage.
    pub(super) number: u32,
}

impl Plan {
    /// An input that would not fill the device gets a thread for each element, in case the closures are slow.
    pub(super) fn new(device: &Device, len: usize, shape: Shape) -> Self {
        let is_narrow = len <= device.info().multiprocessors as usize * 4096;
        let span_len = if is_narrow { LANES } else { LANES * shape.chunk * shape.rows };
        Self { len, spans: len.div_ceil(span_len), is_narrow: is_narrow.into(), ..Self::default() }
    }

    pub(super) fn of_sort(len: usize, tile_len: usize, number: u32) -> Self {
        Self { len, tile_len, number, ..Self::default() }
    }

    /// The blocks that give each span a warp. There is at least one.
    pub(super) fn tiles(&self, threads: usize) -> usize {
        self.spans.div_ceil(threads / LANES).max(1)
    }
}

/// The span of this warp, in a grid that has a warp for each.
#[inline(always)]
pub(super) fn own_span() -> usize {
    block::index().x as usize * (block::size() / warp::SIZE) as usize + warp::index() as usize
}

/// A thread's elements in a span.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    /// The index of the first.
    pub(super) first: usize,
    /// They are at most so far past it.
    reach: u32,
    /// It has all that a span can give it, and they are aligned for wide accesses. The rows are a multiple of 32
    /// chunks apart, so all are aligned as the first.
    pub(super) is_wide: bool,
}

impl Place {
    /// How far element `i` of the chunk in `row` is past the first.
    #[inline(always)]
    pub(super) fn offset<const N: usize>(row: usize, i: usize) -> usize {
        row * LANES * N + i
    }

    /// Whether the thread has that element.
    #[inline(always)]
    pub(super) fn has<const N: usize>(self, row: usize, i: usize) -> bool {
        (Self::offset::<N>(row, i) as u32) < self.reach
    }
}

/// A thread's part of a span, on its way from memory.
pub(super) struct Span<'s, S: Source, const N: usize, const V: usize> {
    source: &'s S,
    place: Place,
    loaded: S::Loaded<N, V>,
}

impl<'s, S: Source, const N: usize, const V: usize> Span<'s, S, N, V> {
    /// # Safety
    /// The source must have the plan's length, and in each launch only one warp may open each `span`, once.
    #[inline(always)]
    pub(super) unsafe fn open(source: &'s S, plan: Plan, span: usize) -> Self {
        let (chunk, rows, reach) =
            if plan.is_narrow != 0 { (1, 1, 1) } else { (N, V, V * LANES * N) };
        let first = (span * rows * LANES + warp::lane() as usize) * chunk;
        let reach = plan.len.saturating_sub(first).min(reach) as u32;
        let is_wide =
            Place::offset::<N>(V - 1, N - 1) < reach as usize && source.is_wide::<N>(first);
        let place = Place { first, reach, is_wide };
        // SAFETY: the caller's promise.
        let loaded = unsafe {
            specialised(
                is_wide,
                #[inline(always)]
                || source.load(place),
            )
        };
        Self { source, place, loaded }
    }

    /// Calls `f` for each item of a `row`, with its place in the chunk and its index. Past the input's end the
    /// result is `absent`.
    ///
    /// # Safety
    /// Each row may be taken once, and `R` must hold no reference to an item.
    #[inline(always)]
    pub(super) unsafe fn row<R: Copy>(
        &mut self,
        row: usize,
        absent: R,
        mut f: impl FnMut(usize, usize, S::Item) -> R,
    ) -> [R; N] {
        let mut results = [absent; N];
        unroll!(for i in 0..N {
            let index = self.place.first.wrapping_add(Place::offset::<N>(row, i));
            panics::set_element(Some(index));
            if self.place.has::<N>(row, i) {
                // SAFETY: the caller's promise.
                results[i] =
                    f(i, index, unsafe { self.source.lend(&mut self.loaded, [row, i], index) });
            }
        });
        panics::set_element(None);
        // SAFETY: the caller's promise.
        unsafe {
            specialised(
                self.place.is_wide,
                #[inline(always)]
                || self.source.store(&self.loaded, self.place, row),
            )
        };
        results
    }
}
