//! Where a chain's items come from.

use super::span::Place;
use crate::Device;

/// The buffers and ranges that a chain starts from. Each has an item for every index below its [`Input`]'s length.
///
/// A launch takes each index once: through [`at`](Self::at), or through the other three methods in their order.
/// That is the promise that each of them needs.
pub trait Source {
    /// What the chain's first closure gets.
    type Item;
    /// A thread's copy of `V` chunks of `N` elements.
    type Loaded<const N: usize, const V: usize>;
    /// How many neighbouring elements a thread should take.
    const CHUNK: usize;
    /// The bytes of an element that a thread holds in registers.
    const BYTES: usize;

    /// The item at `index`, where it lies.
    unsafe fn at(&self, index: usize) -> Self::Item;

    /// Whether chunks of `N` from the element at `first` are aligned for wide accesses.
    fn is_wide<const N: usize>(&self, first: usize) -> bool;

    /// Starts to load a thread's elements.
    unsafe fn load<const N: usize, const V: usize>(&self, place: Place) -> Self::Loaded<N, V>;

    /// The item at `index`, which is element `i` of the chunk in `row`. It must not outlive what was loaded.
    unsafe fn lend<const N: usize, const V: usize>(
        &self,
        loaded: &mut Self::Loaded<N, V>,
        at: [usize; 2],
        index: usize,
    ) -> Self::Item;

    /// Writes back the chunk in `row`, if its items could change it.
    unsafe fn store<const N: usize, const V: usize>(
        &self,
        loaded: &Self::Loaded<N, V>,
        place: Place,
        row: usize,
    );
}

/// Implements the rest of [`Source`] for one whose items are only ever taken where they lie.
macro_rules! in_place {
    () => {
        type Loaded<const N: usize, const V: usize> = ();
        // What closures read by the index is then next to what the next lane's read.
        const CHUNK: usize = 1;
        const BYTES: usize = 0;

        #[inline(always)]
        fn is_wide<const N: usize>(&self, _: usize) -> bool {
            true
        }

        #[inline(always)]
        unsafe fn load<const N: usize, const V: usize>(&self, _: Place) {}

        #[inline(always)]
        unsafe fn lend<const N: usize, const V: usize>(
            &self,
            (): &mut (),
            _: [usize; 2],
            index: usize,
        ) -> Self::Item {
            // SAFETY: the caller's promise.
            unsafe { self.at(index) }
        }

        #[inline(always)]
        unsafe fn store<const N: usize, const V: usize>(&self, (): &(), _: Place, _: usize) {}
    };
}
pub(super) use in_place;

/// A source with its device and its length.
#[derive(Debug)]
pub(crate) struct Input<'a, S> {
    pub(super) device: &'a Device,
    pub(super) len: usize,
    pub(super) source: S,
}

impl<'a, S> Input<'a, S> {
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    pub(crate) fn device(&self) -> &'a Device {
        self.device
    }

    /// The pairs of items, as far as both have any.
    pub(crate) fn zip<R>(self, other: Input<'a, R>) -> Input<'a, (S, R)> {
        Input {
            device: self.device,
            len: self.len.min(other.len),
            source: (self.source, other.source),
        }
    }
}

impl<A: Source, B: Source> Source for (A, B) {
    type Item = (A::Item, B::Item);
    type Loaded<const N: usize, const V: usize> = (A::Loaded<N, V>, B::Loaded<N, V>);
    const CHUNK: usize = if A::CHUNK < B::CHUNK { A::CHUNK } else { B::CHUNK };
    const BYTES: usize = A::BYTES + B::BYTES;

    #[inline(always)]
    unsafe fn at(&self, index: usize) -> Self::Item {
        // SAFETY: the caller's promise.
        unsafe { (self.0.at(index), self.1.at(index)) }
    }

    #[inline(always)]
    fn is_wide<const N: usize>(&self, first: usize) -> bool {
        self.0.is_wide::<N>(first) & self.1.is_wide::<N>(first)
    }

    #[inline(always)]
    unsafe fn load<const N: usize, const V: usize>(&self, place: Place) -> Self::Loaded<N, V> {
        // SAFETY: the caller's promise.
        unsafe { (self.0.load(place), self.1.load(place)) }
    }

    #[inline(always)]
    unsafe fn lend<const N: usize, const V: usize>(
        &self,
        loaded: &mut Self::Loaded<N, V>,
        at: [usize; 2],
        index: usize,
    ) -> Self::Item {
        // SAFETY: the caller's promise.
        unsafe { (self.0.lend(&mut loaded.0, at, index), self.1.lend(&mut loaded.1, at, index)) }
    }

    #[inline(always)]
    unsafe fn store<const N: usize, const V: usize>(
        &self,
        loaded: &Self::Loaded<N, V>,
        place: Place,
        row: usize,
    ) {
        // SAFETY: the caller's promise.
        unsafe {
            self.0.store(&loaded.0, place, row);
            self.1.store(&loaded.1, place, row);
        }
    }
}

/// An integer of up to 64 bits, which [`Device::par_range`] can count with.
pub trait Integer: Sealed {}

/// Keeps [`Integer`] to the primitive types.
pub trait Sealed: Copy + 'static {
    /// The number of integers from this one up to `end`.
    fn count_to(self, end: Self) -> usize;
    /// The integer that is so many further.
    fn plus(self, count: usize) -> Self;
}

macro_rules! integers {
    ($($type:ty),*) => {$(
        impl Integer for $type {}
        impl Sealed for $type {
            #[inline]
            fn count_to(self, end: Self) -> usize {
                end.max(self).abs_diff(self) as usize
            }

            #[inline(always)]
            fn plus(self, count: usize) -> Self {
                self.wrapping_add(count as Self)
            }
        }
    )*};
}
integers!(u8, u16, u32, u64, usize, i8, i16, i32, i64, isize);

/// The integers from a first one.
#[derive(Debug)]
pub struct Range<I>(I);

impl<'a, I: Integer> Input<'a, Range<I>> {
    pub(crate) fn range(device: &'a Device, range: std::ops::Range<I>) -> Self {
        Self { device, len: range.start.count_to(range.end), source: Range(range.start) }
    }
}

impl<I: Integer> Source for Range<I> {
    type Item = I;
    in_place!();

    #[inline(always)]
    unsafe fn at(&self, index: usize) -> I {
        self.0.plus(index)
    }
}

/// The indices of an array of some shape, of which the last varies fastest.
#[derive(Debug)]
pub struct Indices<const D: usize>([usize; D]);

impl<'a, const D: usize> Input<'a, Indices<D>> {
    /// It is `None` if there are more than a `usize` can count.
    pub(crate) fn indices(device: &'a Device, shape: [usize; D]) -> Option<Self> {
        let len = if shape.contains(&0) {
            0
        } else {
            shape.into_iter().try_fold(1, usize::checked_mul)?
        };
        Some(Self { device, len, source: Indices(shape) })
    }
}

impl<const D: usize> Source for Indices<D> {
    type Item = [usize; D];
    in_place!();

    #[inline(always)]
    unsafe fn at(&self, index: usize) -> [usize; D] {
        let mut indices = [index; D];
        warpsmith_device::unroll!(for outer in 1..D {
            let (axis, extent) = (D - outer, self.0[D - outer].max(1));
            (indices[axis - 1], indices[axis]) = (indices[axis] / extent, indices[axis] % extent);
        });
        indices
    }
}
