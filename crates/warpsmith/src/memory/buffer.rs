//! Typed allocations.

use std::fmt;
use std::marker::PhantomData;
use std::ops::RangeBounds;

use bytemuck::Pod;

use super::region::Storage;
use super::{Slice, SliceMut};
use crate::backend::{Command, Place, Space};
use crate::{Device, Result};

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
/// unless it is [borrowed](Device::borrow_buffer).
///
/// Pass `&buffer` to a kernel that reads it, and `&mut buffer` to one that writes it.
pub struct Buffer<T, M = OnDevice> {
    storage: Storage,
    marker: PhantomData<(T, M)>,
}

impl Device {
    /// Allocates `len` zeros in device memory.
    #[doc(alias = "cudaMalloc")]
    pub fn zeros<T: Pod>(&self, len: usize) -> Result<Buffer<T>> {
        Buffer::zeroed(self, len)
    }

    /// Allocates a copy of `data` in device memory.
    pub fn upload<T: Pod>(&self, data: &[T]) -> Result<Buffer<T>> {
        let from = Place::Host(data.as_ptr().expose_provenance());
        // SAFETY: the copy reads `data` and fills the buffer.
        unsafe {
            Buffer::new(self, data.len(), |to, bytes| Command::Copy {
                from,
                to: Place::Device(to),
                bytes,
            })
        }
    }

    /// Allocates `len` zeros in pinned host memory.
    #[doc(alias = "cudaMallocHost", alias = "cudaHostAlloc")]
    pub fn pinned<T: Pod>(&self, len: usize) -> Result<Buffer<T, Pinned>> {
        let storage = Storage::new::<T>(self, Space::Pinned, len)?;
        let region = storage.region();
        if let Some(host) = region.host().filter(|_| !self.context().backend.allocates_zeros()) {
            // SAFETY: these are the new allocation's bytes, which nothing else can reach yet.
            unsafe { std::ptr::write_bytes(host as *mut u8, 0, region.bytes) };
        }
        Ok(Buffer { storage, marker: PhantomData })
    }

    /// Allocates `len` zeros in managed memory.
    #[doc(alias = "cudaMallocManaged")]
    pub fn managed<T: Pod>(&self, len: usize) -> Result<Buffer<T, Managed>> {
        Buffer::zeroed(self, len)
    }
}

impl<T: Pod> Buffer<T> {
    /// # Safety
    /// As for [`Device::borrow_buffer`].
    pub(crate) unsafe fn borrowed(device: &Device, address: u64, len: usize) -> Result<Self> {
        Ok(Self { storage: Storage::borrowed::<T>(device, address, len)?, marker: PhantomData })
    }
}

impl<T: Pod, M: Memory> Buffer<T, M> {
    fn zeroed(device: &Device, len: usize) -> Result<Self> {
        // An empty fill touches no page, and still reports an earlier fault, as it would on a GPU.
        let is_zero = device.context().backend.allocates_zeros();
        let fill =
            |address, bytes| Command::Zero { address, bytes: if is_zero { 0 } else { bytes } };
        // SAFETY: the command fills the buffer unless it holds zeros, and touches nothing else.
        unsafe { Self::new(device, len, fill) }
    }

    /// Allocates a buffer and fills it. It waits for the fill, so that the buffer's first use need
    /// not wait for another stream.
    ///
    /// # Safety
    /// Given an address and a size, `fill` writes those bytes, and reads only what stays borrowed.
    unsafe fn new(
        device: &Device,
        len: usize,
        fill: impl FnOnce(u64, usize) -> Command<'static>,
    ) -> Result<Self> {
        let storage = Storage::new::<T>(device, M::SPACE, len)?;
        let region = storage.region();
        if region.bytes != 0 {
            // SAFETY: the caller's promise, and nothing else can reach the allocation yet.
            unsafe { device.context().run_now(&fill(region.address(), region.bytes)) }?;
        }
        Ok(Self { storage, marker: PhantomData })
    }

    /// The device that made the buffer.
    pub fn device(&self) -> &Device {
        &self.storage.device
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
}

impl<T: Pod, M: Memory> fmt::Debug for Buffer<T, M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Buffer")
            .field("device", &self.device().info().selector())
            .field("memory", &M::SPACE)
            .field("len", &self.len())
            .finish()
    }
}
