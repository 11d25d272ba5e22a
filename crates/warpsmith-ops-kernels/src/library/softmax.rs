//! The softmax of each row.
//!
//! A team of threads takes a row. If their registers hold it, it is read once. A longer row is
//! taken in segments, with a running maximum and sum, and all but the last segment are read again.

use core::array::from_fn;

use warpsmith_device::{Float, Pod, block, kernel, thread, unroll, warp};

use super::quad::{Quad, rows_are_aligned};

/// Threads in a block of [`softmax_short`].
pub const SHORT_THREADS: usize = 128;
/// The quads that each thread of [`softmax_short`] holds.
pub const SHORT_QUADS: usize = 2;
/// The most threads in a block of [`softmax_long`].
pub const LONG_THREADS: usize = 1024;
/// The quads that each thread of [`softmax_long`] holds.
pub const LONG_QUADS: usize = 4;

/// The input and the output are both `rows × columns`.
#[derive(Clone, Copy, Debug, Pod)]
#[repr(C)]
pub struct Shape {
    /// The rows and columns.
    pub extents: [usize; 2],
    /// The distance between the rows of the input, and of the output.
    pub strides: [usize; 2],
}

/// The softmax of short rows, with `2^steps` lanes for each row.
///
/// # Safety
/// The matrices must have this shape, and `steps` be at most 5.
#[kernel(block = SHORT_THREADS, fast_math)]
pub unsafe fn softmax_short(shape: Shape, from: *const f32, to: *mut f32, steps: u32) {
    let team = Team { row: thread::global_rank() >> steps, warps: 1, lanes: 1 << steps };
    let reduce = |value, op: fn(f32, f32) -> f32| {
        (0..steps).fold(value, |value, step| op(value, warp::shuffle_xor(value, 1 << step)))
    };
    // SAFETY: the caller's promise.
    unsafe { team.run::<SHORT_QUADS>(shape, from, to, reduce) }
}

/// The softmax of long rows, with a block for each row.
///
/// # Safety
/// The matrices must have this shape.
#[kernel(max_threads = LONG_THREADS, fast_math)]
pub unsafe fn softmax_long(shape: Shape, from: *const f32, to: *mut f32) {
    let team = Team { row: block::rank(), warps: block::size() / warp::SIZE, lanes: warp::SIZE };
    // SAFETY: the caller's promise.
    unsafe { team.run::<LONG_QUADS>(shape, from, to, block::reduce) }
}

/// The threads that share a row: some lanes of one warp, or a whole block.
#[derive(Clone, Copy)]
struct Team {
    row: usize,
    warps: u32,
    lanes: u32,
}

impl Team {
    /// # Safety
    /// The matrices must have this shape, and no other team this row.
    #[inline(always)]
    unsafe fn run<const V: usize>(
        self,
        Shape { extents: [rows, columns], strides: [from_stride, to_stride] }: Shape,
        from: *const f32,
        to: *mut f32,
        reduce: impl Fn(f32, fn(f32, f32) -> f32) -> f32,
    ) {
        let wide = rows_are_aligned(from, from_stride)
            && rows_are_aligned(to, to_stride)
            && columns % 4 == 0;
        let (from, to) =
            (from.wrapping_add(self.row * from_stride), to.wrapping_add(self.row * to_stride));
        // A team past the last row still takes part in its warp's shuffles.
        let columns = if self.row < rows { columns } else { 0 };
        let segment = (self.warps * self.lanes) as usize * V * 4;
        let len = |start: usize| (columns - start).min(segment) as u32;

        // The maximum starts finite, so that a thread with no finite value has a sum of 0 and not
        // NaN.
        let (mut most, mut sum, mut start) = (f32::MIN, 0.0, 0);
        let mut powers = loop {
            // SAFETY: the segment is in the row.
            let values = unsafe { self.load::<V>(from.wrapping_add(start), len(start), wide) };
            let earlier = most;
            unroll!(for i in 0..V * 4 {
                most = most.max(values[i / 4][i % 4]);
            });
            let powers = exponentials(values, most);
            sum *= Float::exp(earlier - most);
            unroll!(for i in 0..V * 4 {
                sum += powers[i / 4][i % 4];
            });
            if columns - start <= segment {
                break powers;
            }
            start += segment;
        };

        let share = Float::exp(most - reduce(most, f32::max));
        let scale = share / reduce(sum * share, |a, b| a + b);
        loop {
            // SAFETY: the segment is in the row, and the team's threads write different elements.
            unsafe { self.store(to.wrapping_add(start), len(start), wide, powers, scale) };
            if start == 0 {
                return;
            }
            start -= segment;
            // SAFETY: as above.
            powers =
                exponentials(unsafe { self.load(from.add(start), segment as u32, wide) }, most);
        }
    }

    /// This thread's values of a segment, with −∞ past its end.
    ///
    /// # Safety
    /// `from` must point to `len` values, which with `wide` are whole, aligned quads.
    #[inline(always)]
    unsafe fn load<const V: usize>(self, from: *const f32, len: u32, wide: bool) -> [[f32; 4]; V] {
        let mut values = [[f32::NEG_INFINITY; 4]; V];
        // SAFETY: only values below `len` are read.
        unsafe {
            if wide {
                self.each(V, len / 4, |i, at| values[i] = from.cast::<Quad>().add(at).read().0);
            } else {
                self.each(V * 4, len, |i, at| values[i / 4][i % 4] = from.add(at).read());
            }
        }
        values
    }

    /// # Safety
    /// As for [`Self::load`].
    #[inline(always)]
    unsafe fn store<const V: usize>(
        self,
        to: *mut f32,
        len: u32,
        wide: bool,
        values: [[f32; 4]; V],
        scale: f32,
    ) {
        let quad = |i: usize| from_fn(|e| values[i][e] * scale);
        // SAFETY: only values below `len` are written.
        unsafe {
            if wide {
                self.each(V, len / 4, |i, at| to.cast::<Quad>().add(at).write(Quad(quad(i))));
            } else {
                self.each(V * 4, len, |i, at| to.add(at).write(values[i / 4][i % 4] * scale));
            }
        }
    }

    /// Visits this thread's `count` places, as far as they are below `len`. Each warp takes a run
    /// of places, so that a thread's are a constant distance apart.
    #[inline(always)]
    fn each(self, count: usize, len: u32, mut visit: impl FnMut(usize, usize)) {
        let warp = if self.warps == 1 { 0 } else { warp::index() };
        let first = warp * self.lanes * count as u32 + thread::rank() % self.lanes;
        let left = len.saturating_sub(first);
        unroll!(for i in 0..count {
            let step = i as u32 * self.lanes;
            if step < left {
                visit(i, first as usize + step as usize);
            }
        });
    }
}

#[inline(always)]
fn exponentials<const V: usize>(mut values: [[f32; 4]; V], most: f32) -> [[f32; 4]; V] {
    unroll!(for i in 0..V * 4 {
        values[i / 4][i % 4] = Float::exp(values[i / 4][i % 4] - most);
    });
    values
}
