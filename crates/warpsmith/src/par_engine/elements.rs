//! Buffers as sources.

use std::mem::MaybeUninit;
use std::ops::Deref;

use warpsmith_device::{Captured, DeviceCopy, unroll};

use super::raw::{self, Handle};
use super::source::{Input, Source, in_place};
use super::span::{Place, chunk_of};
use crate::{Slice, SliceMut};

/// The largest element that a thread copies to its registers. A closure may well use little of a larger one.
const LARGEST_LOADED: usize = 64;

/// A buffer's elements, for reading.
#[derive(Debug)]
pub struct Elements<'a, T: Copy>(Captured<'a, T>);

/// A buffer's elements, for reading and writing.
#[derive(Debug)]
pub struct ElementsMut<'a, T>(Handle<'a, T>);

/// A buffer's elements, for writing. Whoever takes an item must write it.
pub(super) struct Slots<'a, T>(pub(super) Handle<'a, T>);

impl<'a, T: DeviceCopy> Input<'a, Elements<'a, T>> {
    pub(crate) fn elements(slice: Slice<'a, T>) -> Self {
        Self { device: slice.region.device(), len: slice.len(), source: Elements(slice.capture()) }
    }
}

impl<'a, T: DeviceCopy> Input<'a, ElementsMut<'a, T>> {
    pub(crate) fn elements_mut(slice: SliceMut<'a, T>) -> Self {
        Self {
            device: slice.region.device(),
            len: slice.len(),
            source: ElementsMut(Handle::new(slice)),
        }
    }
}

macro_rules! buffers {
    ($($source:ident: $item:ty, $borrow:ident, loads: $loads:literal, stores: $stores:literal;)*) => {$(
        impl<'a, T: DeviceCopy> Source for $source<'a, T> {
            type Item = $item;
            type Loaded<const N: usize, const V: usize> = MaybeUninit<[[T; N]; V]>;
            const CHUNK: usize = chunk_of::<T>();
            const BYTES: usize = if size_of::<T>() <= LARGEST_LOADED { size_of::<T>() } else { 0 };

            #[inline(always)]
            unsafe fn at(&self, index: usize) -> $item {
                // SAFETY: the element is in bounds, and no one else takes it.
                unsafe { self.start().add(index).cast::<<$item as Deref>::Target>().$borrow() }
            }

            #[inline(always)]
            fn is_wide<const N: usize>(&self, first: usize) -> bool {
                Self::BYTES == 0 || raw::is_wide(self.start().wrapping_add(first).cast::<[T; N]>())
            }

            #[inline(always)]
            unsafe fn load<const N: usize, const V: usize>(&self, place: Place) -> Self::Loaded<N, V> {
                let mut loaded = MaybeUninit::uninit();
                if const { $loads && Self::BYTES != 0 } {
                    // SAFETY: the caller's promise.
                    unsafe { load(self.start(), place, &mut loaded) };
                }
                loaded
            }

            #[inline(always)]
            unsafe fn lend<const N: usize, const V: usize>(
                &self,
                loaded: &mut Self::Loaded<N, V>,
                [row, i]: [usize; 2],
                index: usize,
            ) -> $item {
                // SAFETY: the caller's promise. There is a loaded copy of the element.
                unsafe {
                    match const { Self::BYTES } {
                        0 => self.at(index),
                        _ => loaded.as_mut_ptr().cast::<T>().add(row * N + i).cast::<<$item as Deref>::Target>().$borrow(),
                    }
                }
            }

            #[inline(always)]
            unsafe fn store<const N: usize, const V: usize>(&self, loaded: &Self::Loaded<N, V>, place: Place, row: usize) {
                if const { $stores && Self::BYTES != 0 } {
                    // SAFETY: the caller's promise.
                    unsafe { store(self.start(), place, row, loaded.as_ptr().cast::<[T; N]>().add(row)) };
                }
            }
        }
    )*};
}
buffers! {
    Elements: &'a T, as_ref_unchecked, loads: true, stores: false;
    ElementsMut: &'a mut T, as_mut_unchecked, loads: true, stores: true;
    Slots: &'a mut MaybeUninit<T>, as_mut_unchecked, loads: false, stores: true;
}

/// # Safety
/// The `place`'s elements must be in the array at `start`, and no other thread may write them.
#[inline(always)]
unsafe fn load<T: Copy, const N: usize, const V: usize>(
    start: *const T,
    place: Place,
    loaded: &mut MaybeUninit<[[T; N]; V]>,
) {
    let (from, to) = (start.wrapping_add(place.first), loaded.as_mut_ptr().cast::<[T; N]>());
    // SAFETY: the caller's promise.
    unsafe {
        if place.is_wide {
            unroll!(for row in 0..V {
                to.add(row).write(raw::read_wide(from.add(Place::offset::<N>(row, 0)).cast()));
            });
            return;
        }
        unroll!(for at in 0..V * N {
            if place.has::<N>(at / N, at % N) {
                to.cast::<T>().add(at).write(from.add(Place::offset::<N>(at / N, at % N)).read());
            }
        });
    }
}

/// # Safety
/// As for [`load`], and no other thread may read the elements. The `chunk` must have values for them.
#[inline(always)]
unsafe fn store<T: Copy, const N: usize>(
    start: *mut T,
    place: Place,
    row: usize,
    chunk: *const [T; N],
) {
    let to = start.wrapping_add(place.first).wrapping_add(Place::offset::<N>(row, 0));
    // SAFETY: the caller's promise.
    unsafe {
        if place.is_wide {
            return raw::write_wide(to.cast(), chunk.read());
        }
        unroll!(for i in 0..N {
            if place.has::<N>(row, i) {
                to.add(i).write(chunk.cast::<T>().add(i).read());
            }
        });
    }
}

/// A buffer in parts of one length, of which the last may be shorter.
#[derive(Debug)]
pub struct InChunks<S> {
    elements: S,
    len: usize,
    chunk_len: usize,
}

/// A buffer's parts, for reading.
pub(crate) type Chunks<'a, T> = InChunks<Elements<'a, T>>;
/// A buffer's parts, for reading and writing.
pub(crate) type ChunksMut<'a, T> = InChunks<ElementsMut<'a, T>>;

impl<'a, S> Input<'a, S> {
    /// It is `None` if `chunk_len` is 0.
    pub(crate) fn chunks(self, chunk_len: usize) -> Option<Input<'a, InChunks<S>>> {
        let Self { device, len, source: elements } = self;
        (chunk_len != 0).then(|| Input {
            device,
            len: len.div_ceil(chunk_len),
            source: InChunks { elements, len, chunk_len },
        })
    }
}

macro_rules! chunks {
    ($($elements:ident: $item:ty, $slice:ident;)*) => {$(
        impl<'a, T: DeviceCopy> Source for InChunks<$elements<'a, T>> {
            type Item = $item;
            in_place!();

            #[inline(always)]
            unsafe fn at(&self, index: usize) -> $item {
                let first = index * self.chunk_len;
                // SAFETY: the chunk is in bounds, and no one else takes it.
                unsafe { std::slice::$slice(self.elements.start().add(first), self.chunk_len.min(self.len - first)) }
            }
        }
    )*};
}
chunks! {
    Elements: &'a [T], from_raw_parts;
    ElementsMut: &'a mut [T], from_raw_parts_mut;
}

impl<T: Copy> Elements<'_, T> {
    #[inline(always)]
    fn start(&self) -> *mut T {
        self.0.__raw().pointer.cast_mut().cast()
    }
}

impl<T> ElementsMut<'_, T> {
    #[inline(always)]
    fn start(&self) -> *mut T {
        self.0.start()
    }
}

impl<T> Slots<'_, T> {
    #[inline(always)]
    fn start(&self) -> *mut T {
        self.0.start()
    }
}
