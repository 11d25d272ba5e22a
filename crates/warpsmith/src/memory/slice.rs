//! Borrowed ranges of a buffer.

use std::fmt;
use std::marker::PhantomData;
use std::ops::RangeBounds;

use warpsmith_device::DeviceCopy;
use warpsmith_device::abi::Pod;

use super::{Buffer, Memory, Region};
use crate::Result;

/// A range of a [`Buffer`], borrowed for reading. It does not dereference: the memory may be on a
/// device.
#[derive(Clone, Copy)]
pub struct Slice<'a, T> {
    pub(crate) region: Region<'a>,
    marker: PhantomData<&'a [T]>,
}

/// A range of a [`Buffer`], borrowed for writing. Pass `&mut slice` to use it more than once.
pub struct SliceMut<'a, T> {
    pub(crate) region: Region<'a>,
    marker: PhantomData<&'a mut [T]>,
}

impl<'a, T: DeviceCopy> Slice<'a, T> {
    pub(super) fn new(region: Region<'a>) -> Self {
        Self { region, marker: PhantomData }
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.region.len::<T>()
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether the first element's address on the device is a multiple of `bytes`.
    pub fn is_aligned_to(&self, bytes: usize) -> bool {
        self.region.address().is_multiple_of(bytes as u64)
    }

    /// Narrows the slice to a range of its elements.
    pub fn slice(self, range: impl RangeBounds<usize>) -> Result<Self> {
        self.region.part::<T>(range).map(Self::new)
    }

    /// The same bytes as elements of another type. They must fill the slice exactly, and be aligned.
    pub fn cast<U: Pod>(self) -> Result<Slice<'a, U>>
    where
        T: Pod,
    {
        self.region.check_cast::<U>().map(Slice::new)
    }

    /// Consecutive parts of `len` elements. The last may be shorter.
    pub fn chunks(self, len: usize) -> Result<impl ExactSizeIterator<Item = Self>> {
        Ok(self.region.chunks::<T>(len)?.map(Self::new))
    }
}

impl<'a, T: DeviceCopy> SliceMut<'a, T> {
    pub(super) fn new(region: Region<'a>) -> Self {
        Self { region, marker: PhantomData }
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.region.len::<T>()
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Borrows the same elements for reading.
    pub fn as_slice(&self) -> Slice<'_, T> {
        Slice::new(self.region)
    }

    /// Borrows the same elements again, for a method that consumes its slice.
    pub fn as_slice_mut(&mut self) -> SliceMut<'_, T> {
        SliceMut::new(self.region)
    }

    /// Narrows the slice to a range of its elements.
    pub fn slice_mut(self, range: impl RangeBounds<usize>) -> Result<Self> {
        self.region.part::<T>(range).map(Self::new)
    }

    /// [`Slice::cast`] for writing.
    pub fn cast_mut<U: Pod>(self) -> Result<SliceMut<'a, U>>
    where
        T: Pod,
    {
        self.region.check_cast::<U>().map(SliceMut::new)
    }

    /// The elements before `mid` and the rest, which different streams can write at once.
    pub fn split_at_mut(self, mid: usize) -> Result<(Self, Self)> {
        Ok((Self::new(self.region.part::<T>(..mid)?), Self::new(self.region.part::<T>(mid..)?)))
    }

    /// Consecutive parts of `len` elements, which different streams can write at once. The last
    /// may be shorter.
    pub fn chunks_mut(self, len: usize) -> Result<impl ExactSizeIterator<Item = Self>> {
        Ok(self.region.chunks::<T>(len)?.map(Self::new))
    }
}

impl<'a, T: DeviceCopy, M: Memory> From<&'a Buffer<T, M>> for Slice<'a, T> {
    fn from(buffer: &'a Buffer<T, M>) -> Self {
        buffer.as_slice()
    }
}

impl<'a, T: DeviceCopy> From<&Slice<'a, T>> for Slice<'a, T> {
    fn from(slice: &Slice<'a, T>) -> Self {
        *slice
    }
}

impl<'a, T: DeviceCopy> From<&'a SliceMut<'_, T>> for Slice<'a, T> {
    fn from(slice: &'a SliceMut<'_, T>) -> Self {
        slice.as_slice()
    }
}

impl<'a, T: DeviceCopy, M: Memory> From<&'a mut Buffer<T, M>> for SliceMut<'a, T> {
    fn from(buffer: &'a mut Buffer<T, M>) -> Self {
        buffer.as_slice_mut()
    }
}

impl<'a, T: DeviceCopy> From<&'a mut SliceMut<'_, T>> for SliceMut<'a, T> {
    fn from(slice: &'a mut SliceMut<'_, T>) -> Self {
        slice.as_slice_mut()
    }
}

impl<T: DeviceCopy> fmt::Debug for Slice<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Slice").field("len", &self.len()).finish_non_exhaustive()
    }
}

impl<T: DeviceCopy> fmt::Debug for SliceMut<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SliceMut").field("len", &self.len()).finish_non_exhaustive()
    }
}
