//! Views in chunks of `N` elements, which load and store up to 16 bytes at a time.

use core::marker::PhantomData;

use bytemuck::Pod;

use super::Claim;
use super::steps::{Steps, pieces};
use crate::Thread;
use crate::abi::{Part, param};
use crate::group::Layout;

/// Stands for the alignment that the host checks.
#[repr(align(16))]
struct Aligned;

/// The number of chunks in `len` elements.
#[inline(always)]
fn count<const N: usize>(len: usize) -> usize {
    const { assert!(N > 0, "a chunk needs at least one element") };
    pieces(len, N)
}

/// # Safety
/// `start` must point to `len` elements that nothing else is writing.
#[inline(always)]
unsafe fn load<T: Pod, const N: usize>(start: *const T, len: usize) -> [T; N] {
    let mut chunk = [T::zeroed(); N];
    // Element by element, which LLVM joins into wide accesses and keeps in registers.
    // SAFETY: only elements below `len` are read.
    unsafe {
        if len >= N {
            (0..N).for_each(|i| chunk[i] = start.add(i).read());
        } else {
            (0..N).filter(|&i| i < len).for_each(|i| chunk[i] = start.add(i).read());
        }
    }
    chunk
}

/// As [`load`], with wide accesses if `start` turns out to be aligned for them.
///
/// # Safety
/// As for [`load`].
#[inline(always)]
pub(super) unsafe fn load_anywhere<T: Pod, const N: usize>(start: *const T, len: usize) -> [T; N] {
    let width = const { 1 << (size_of::<[T; N]>() | 16).trailing_zeros() };
    let (start, is_wide) = (start.cast::<[T; N]>(), len >= N && start.addr().is_multiple_of(width));
    if !is_wide {
        core::hint::cold_path();
        // SAFETY: the caller's promise.
        return unsafe { load(start.cast(), len) };
    }
    /// A `T` that is aligned as `A` is.
    #[repr(C)]
    struct As<A, T>([A; 0], T);
    // SAFETY: the chunk is whole and aligned, and its size is a multiple of the alignment.
    unsafe {
        match width {
            16 => start.cast::<As<Aligned, [T; N]>>().read().1,
            8 => start.cast::<As<u64, [T; N]>>().read().1,
            4 => start.cast::<As<u32, [T; N]>>().read().1,
            _ => start.read(),
        }
    }
}

/// A read-only buffer in chunks of `N`. The host checks that it starts on a 16-byte boundary.
#[derive(Clone, Copy, Debug)]
#[doc(alias = "float4")]
pub struct Chunks<'a, T, const N: usize>(&'a [T]);

param!(
    impl[T: Pod, const N: usize] () => Chunks<'k, T, N>,
    Chunks of T,
    &[Part::read_only::<Aligned>(), Part::USIZE],
    |args| Chunks(core::slice::from_raw_parts(args.pointer(), args.value()))
);

impl<'a, T: Pod, const N: usize> Chunks<'a, T, N> {
    /// The elements.
    #[inline(always)]
    pub fn as_slice(&self) -> &'a [T] {
        self.0
    }

    /// The number of chunks, of which the last may be partial.
    #[inline(always)]
    pub fn count(&self) -> usize {
        count::<N>(self.0.len())
    }

    /// Chunk `index`. Past the buffer's end, the last chunk is filled with zeros.
    ///
    /// # Panics
    /// If there is no such chunk.
    #[inline(always)]
    #[track_caller]
    pub fn load(&self, index: usize) -> [T; N] {
        let count = self.count();
        // Whole chunks are tested for first, so that in a loop over them the other cases fold away.
        if index < self.0.len() / N {
            // SAFETY: the chunk lies inside the slice.
            return unsafe { load(self.0.as_ptr().add(index * N), N) };
        }
        core::hint::cold_path();
        assert!(
            index < count,
            "index out of bounds: there are {count} chunks but the index is {index}"
        );
        // SAFETY: this is the last chunk, and a partial one.
        unsafe { load(self.0.as_ptr().add(index * N), self.0.len() % N) }
    }
}

/// A buffer in which chunk `i` belongs to thread `i % threads`. The host checks that it starts on a
/// 16-byte boundary.
///
/// ```
/// use warpsmith_device::{Chunks, DisjointChunks, kernel};
///
/// #[kernel(fma)]
/// pub fn saxpy(a: f32, x: Chunks<f32, 4>, y: DisjointChunks<f32, 4>) {
///     for (i, mut y) in y {
///         let (x, old) = (x.load(i), y.load());
///         y.store(core::array::from_fn(|k| a * x[k] + old[k]));
///     }
/// }
/// ```
#[derive(Debug)]
pub struct DisjointChunks<'a, T, const N: usize>(ChunkMut<'a, T, N>);

param!(
    impl[T: Pod, const N: usize] () => DisjointChunks<'k, T, N>,
    DisjointChunks of T,
    &[Part::exclusive::<Aligned>(), Part::USIZE],
    |args| DisjointChunks(ChunkMut { start: args.pointer(), left: args.value(), claim: PhantomData })
);

impl<T, const N: usize> DisjointChunks<'_, T, N> {
    /// The number of chunks in the whole buffer, of which the last may be partial.
    #[inline(always)]
    pub fn count(&self) -> usize {
        count::<N>(self.0.left)
    }

    /// Visits this thread's chunks without using up the view.
    #[inline(always)]
    pub fn iter_mut(&mut self) -> ChunksIter<'_, T, N> {
        DisjointChunks(ChunkMut { ..self.0 }).into_iter()
    }
}

impl<'a, T, const N: usize> IntoIterator for DisjointChunks<'a, T, N> {
    type Item = (usize, ChunkMut<'a, T, N>);
    type IntoIter = ChunksIter<'a, T, N>;

    #[inline(always)]
    fn into_iter(self) -> Self::IntoIter {
        ChunksIter { steps: Steps::covering(Thread::place(), self.count()), whole: self.0 }
    }
}

/// This thread's chunks, each with its index.
#[derive(Debug)]
pub struct ChunksIter<'a, T, const N: usize> {
    whole: ChunkMut<'a, T, N>,
    steps: Steps,
}

impl<'a, T, const N: usize> Iterator for ChunksIter<'a, T, N> {
    type Item = (usize, ChunkMut<'a, T, N>);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let index = self.steps.next()?;
        // SAFETY: the chunk starts inside the buffer.
        let start = unsafe { self.whole.start.add(index * N) };
        Some((index, ChunkMut { start, left: self.whole.left - index * N, claim: PhantomData }))
    }
}

/// One chunk that this thread owns.
#[derive(Debug)]
pub struct ChunkMut<'a, T, const N: usize> {
    start: *mut T,
    /// The number of elements from this chunk's start to the buffer's end.
    left: usize,
    claim: Claim<'a, T>,
}

impl<T: Pod, const N: usize> ChunkMut<'_, T, N> {
    /// Reads the chunk. Past the buffer's end it is filled with zeros.
    #[inline(always)]
    pub fn load(&self) -> [T; N] {
        // SAFETY: the chunk is ours.
        unsafe { load(self.start, self.left) }
    }

    /// Writes the chunk. Values past the buffer's end are dropped.
    #[inline(always)]
    pub fn store(&mut self, chunk: [T; N]) {
        // SAFETY: the chunk is ours, and only elements below `left` are written.
        unsafe {
            if self.left >= N {
                (0..N).for_each(|i| self.start.add(i).write(chunk[i]));
            } else {
                // These stores are volatile. Otherwise LLVM merges them with those above, which
                // then cannot become one wide store.
                (0..N)
                    .filter(|&i| i < self.left)
                    .for_each(|i| self.start.add(i).write_volatile(chunk[i]));
            }
        }
    }
}
