//! Where chains start.

use std::marker::PhantomData;

use warpsmith_device::DeviceCopy;

use super::ParIter;
use super::chain::{Chain, Start};
use crate::error::invalid;
use crate::par_engine::{
    Chunks, ChunksMut, Elements, ElementsMut, Indices, Input, Integer, Range, Source,
};
use crate::{Buffer, Device, Memory, Result, Slice, SliceMut};

fn start<S: Source>(input: Result<Input<'_, S>>) -> ParIter<'_, Start<S>> {
    ParIter { input, chain: Start(PhantomData) }
}

fn no_chunk() -> crate::Error {
    invalid!("a chunk needs at least one element")
}

impl<'a, T: DeviceCopy> Slice<'a, T> {
    /// Iterates over the elements, as `&T`.
    pub fn par_iter(self) -> ParIter<'a, Start<Elements<'a, T>>> {
        start(Ok(Input::elements(self)))
    }

    /// Iterates over parts of `len` elements, as `&[T]`. The last may be shorter. One thread gets each.
    pub fn par_chunks(self, len: usize) -> ParIter<'a, Start<Chunks<'a, T>>> {
        start(Input::elements(self).chunks(len).ok_or_else(no_chunk))
    }
}

/// Writes the methods of something that can be borrowed as a slice of either kind.
macro_rules! borrowed {
    ($([$($generics:tt)*] $owner:ty),*) => {$(
        impl<$($generics)*> $owner {
            /// Iterates over the elements, as `&T`.
            pub fn par_iter(&self) -> ParIter<'_, Start<Elements<'_, T>>> {
                self.as_slice().par_iter()
            }

            /// Iterates over the elements, as `&mut T`.
            pub fn par_iter_mut(&mut self) -> ParIter<'_, Start<ElementsMut<'_, T>>> {
                self.as_slice_mut().into_par_iter()
            }

            /// See [`Slice::par_chunks`].
            pub fn par_chunks(&self, len: usize) -> ParIter<'_, Start<Chunks<'_, T>>> {
                self.as_slice().par_chunks(len)
            }

            /// As [`par_chunks`](Self::par_chunks), with `&mut [T]`.
            pub fn par_chunks_mut(&mut self, len: usize) -> ParIter<'_, Start<ChunksMut<'_, T>>> {
                start(Input::elements_mut(self.as_slice_mut()).chunks(len).ok_or_else(no_chunk))
            }
        }
    )*};
}
borrowed!([T: DeviceCopy, M: Memory] Buffer<T, M>, [T: DeviceCopy] SliceMut<'_, T>);

impl Device {
    /// Iterates over a range of integers, as rayon's `range.into_par_iter()` does.
    #[doc(alias("into_par_iter", "counting_iterator"))]
    pub fn par_range<I: Integer>(&self, range: std::ops::Range<I>) -> ParIter<'_, Start<Range<I>>> {
        start(Ok(Input::range(self, range)))
    }

    /// Iterates over the indices of an array of this `shape`, such as `[row, column]`. The last varies fastest, so
    /// they zip with the buffer that holds the array.
    pub fn par_indices<const D: usize>(&self, shape: [usize; D]) -> ParIter<'_, Start<Indices<D>>> {
        start(
            Input::indices(self, shape)
                .ok_or_else(|| invalid!("the shape {shape:?} has too many indices to count")),
        )
    }
}

/// What [`zip`](ParIter::zip) takes: a parallel iterator, `&buffer`, `&mut buffer`, or a slice of either kind.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a parallel iterator on a device",
    note = "upload the data and pass `buffer.par_iter()`; for a range, pass `device.par_range(range)`"
)]
#[doc(alias = "IntoParallelIterator")]
pub trait IntoParIter<'a> {
    /// The chain that it starts.
    type Chain: Chain;

    /// Makes the iterator.
    fn into_par_iter(self) -> ParIter<'a, Self::Chain>;
}

macro_rules! conversions {
    ($([$($generics:tt)*] $from:ty => $chain:ty, |$this:ident| $body:expr;)*) => {$(
        impl<'a, $($generics)*> IntoParIter<'a> for $from {
            type Chain = $chain;

            fn into_par_iter($this) -> ParIter<'a, $chain> {
                $body
            }
        }
    )*};
}
conversions! {
    [C: Chain] ParIter<'a, C> => C, |self| self;
    [T: DeviceCopy] Slice<'a, T> => Start<Elements<'a, T>>, |self| self.par_iter();
    [T: DeviceCopy] SliceMut<'a, T> => Start<ElementsMut<'a, T>>, |self| start(Ok(Input::elements_mut(self)));
    [T: DeviceCopy, M: Memory] &'a Buffer<T, M> => Start<Elements<'a, T>>, |self| self.par_iter();
    [T: DeviceCopy, M: Memory] &'a mut Buffer<T, M> => Start<ElementsMut<'a, T>>, |self| self.par_iter_mut();
}
