//! Typed buffers.

use std::fmt;
use std::marker::PhantomData;
use std::ops::RangeBounds;

use warpsmith_device::DeviceCopy;
use warpsmith_device::abi::Pod;

use super::storage::Storage;
use super::{Slice, SliceMut};
use crate::backend::Space;
use crate::{Device, Refused, Result};

mod sealed {
    pub trait Sealed {
        const SPACE: crate::backend::Space;
    }
}

/// Where a [`Buffer`] lives: [`OnDevice`], [`Pinned`] or [`Managed`].
pub trait Memory: sealed::Sealed {}

/// Memory that the host can reach without a copy.
#[diagnostic::on_unimplemented(
    message = "the host cannot reach device memory",
    note = "copy it with `to_vec` or `copy_to_host`, or use a pinned or managed buffer"
)]
pub trait HostMemory: Memory {}

/// The device's own memory.
#[derive(Debug)]
pub enum OnDevice {}

/// Page-locked host memory. Any device copies to and from it asynchronously, at the bus's rate.
#[derive(Debug)]
pub enum Pinned {}

/// Memory whose pages move to the host or the device, whichever touches them.
#[derive(Debug)]
pub enum Managed {}

macro_rules! memories {
    ($($name:ident: $space:ident),*) => {$(
        impl sealed::Sealed for $name {
            const SPACE: Space = Space::$space;
        }
        impl Memory for $name {}
    )*};
}
memories!(OnDevice: Global, Pinned: Pinned, Managed: Managed);
impl HostMemory for Pinned {}
impl HostMemory for Managed {}

/// An array of `T` that kernels can use. Dropping it waits for the work that uses it, then frees it,
/// unless it is [borrowed](Device::borrow_buffer) or [from the pool](Device::zeros_on).
///
/// Pass `&buffer` to a kernel that reads it, and `&mut buffer` to one that writes it.
pub struct Buffer<T, M = OnDevice> {
    pub(super) storage: Storage,
    /// A graph may go on copying from the buffer as the type that it had, so `T` must not change to a
    /// supertype.
    marker: PhantomData<(T, Invariant<T>, M)>,
}

type Invariant<T> = fn(T) -> T;

impl<T: DeviceCopy, M: Memory> Buffer<T, M> {
    /// # Safety
    /// The storage must be in the memory `M`, and hold valid values of `T` before anything can read it.
    pub(super) unsafe fn new(storage: Storage) -> Self {
        Self { storage, marker: PhantomData }
    }

    /// The device that made the buffer.
    pub fn device(&self) -> &Device {
        &self.storage.device
    }

    /// Keeps only the first `len` elements, and all of the memory.
    pub(crate) fn truncate(&mut self, len: usize) {
        self.storage.allocation.bytes = len.min(self.len()) * size_of::<T>();
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.as_slice().len()
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Borrows the whole buffer.
    pub fn as_slice(&self) -> Slice<'_, T> {
        Slice::new(self.storage.region())
    }

    /// Borrows the whole buffer for writing.
    pub fn as_slice_mut(&mut self) -> SliceMut<'_, T> {
        SliceMut::new(self.storage.region())
    }

    /// Borrows a range of elements.
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Result<Slice<'_, T>> {
        self.as_slice().slice(range)
    }

    /// Borrows a range of elements for writing.
    pub fn slice_mut(&mut self, range: impl RangeBounds<usize>) -> Result<SliceMut<'_, T>> {
        self.as_slice_mut().slice_mut(range)
    }

    /// The elements before `mid` and the rest, which different streams can write at once.
    pub fn split_at_mut(&mut self, mid: usize) -> Result<(SliceMut<'_, T>, SliceMut<'_, T>)> {
        self.as_slice_mut().split_at_mut(mid)
    }

    /// See [`Slice::chunks`].
    pub fn chunks(&self, len: usize) -> Result<impl ExactSizeIterator<Item = Slice<'_, T>>> {
        self.as_slice().chunks(len)
    }

    /// See [`SliceMut::chunks_mut`].
    pub fn chunks_mut(
        &mut self,
        len: usize,
    ) -> Result<impl ExactSizeIterator<Item = SliceMut<'_, T>>> {
        self.as_slice_mut().chunks_mut(len)
    }

    /// See [`Slice::to_vec`].
    pub fn to_vec(&self) -> Result<Vec<T>> {
        self.as_slice().to_vec()
    }

    /// See [`Slice::copy_to_host`].
    pub fn copy_to_host(&self, to: &mut [T]) -> Result<()> {
        self.as_slice().copy_to_host(to)
    }

    /// See [`SliceMut::copy_from_host`].
    pub fn copy_from_host(&mut self, from: &[T]) -> Result<()> {
        self.as_slice_mut().copy_from_host(from)
    }

    /// See [`SliceMut::copy_from`].
    pub fn copy_from<'b>(&mut self, from: impl Into<Slice<'b, T>>) -> Result<()> {
        self.as_slice_mut().copy_from(from)
    }

    /// See [`SliceMut::fill`].
    pub fn fill(&mut self, value: T) -> Result<()> {
        self.as_slice_mut().fill(value)
    }

    /// The same bytes as elements of another type, with no copy. They must fill it exactly.
    ///
    /// Both types must be `Pod`, since the bytes of any other could be padding or an invalid value. To
    /// keep the buffer, [cast a slice](Slice::cast) of it.
    #[doc(alias = "reinterpret_cast")]
    pub fn cast<U: Pod>(self) -> Result<Buffer<U, M>, Refused<Self>>
    where
        T: Pod,
    {
        match self.storage.region().check_cast::<U>() {
            // SAFETY: any bytes are a valid `U`.
            Ok(_) => Ok(unsafe { Buffer::new(self.storage) }),
            Err(error) => Err(Refused { error: error.into(), value: self }),
        }
    }
}

impl<T: DeviceCopy, M: Memory> fmt::Debug for Buffer<T, M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Buffer")
            .field("device", &self.device().info().selector())
            .field("memory", &M::SPACE)
            .field("len", &self.len())
            .finish()
    }
}
