//! The ways to make a buffer.

use std::sync::Arc;

use warpsmith_device::DeviceCopy;
use warpsmith_device::abi::Pod;

use super::storage::Storage;
use super::{Buffer, Managed, Memory, Pinned, Slice, fill};
use crate::backend::{Command, Place, Space};
use crate::schedule::Queue;
use crate::{Device, Refused, Result, Stream, frozen};

impl Device {
    /// Allocates `len` zeros in device memory.
    ///
    /// The type must be `Pod`, since zeros could be an invalid value of any other. For those, use
    /// [`filled`](Self::filled) or [`upload`](Self::upload).
    #[doc(alias = "cudaMalloc")]
    pub fn zeros<T: Pod>(&self, len: usize) -> Result<Buffer<T>> {
        self.zeroed(len)
    }

    /// Allocates `len` elements in device memory and does not write them, for a kernel that writes each.
    ///
    /// Until then they hold whatever the memory did, which is some value of any `Pod` type. The emulator's
    /// checks report a kernel that uses one.
    pub fn uninit<T: Pod>(&self, len: usize) -> Result<Buffer<T>> {
        // SAFETY: any bytes are a valid `T`.
        unsafe { self.written(len, false, |_, _| []) }
    }

    /// Allocates `len` copies of `value` in device memory.
    pub fn filled<T: DeviceCopy>(&self, value: T, len: usize) -> Result<Buffer<T>> {
        let fill = |address, bytes| fill::commands(address, bytes, frozen::bytes_of(&value));
        // SAFETY: the commands fill the buffer with the value.
        unsafe { self.written(len, false, fill) }
    }

    /// Allocates a copy of `data` in device memory.
    pub fn upload<T: DeviceCopy>(&self, data: &[T]) -> Result<Buffer<T>> {
        let from = Place::Host(data.as_ptr().expose_provenance());
        let copy = |to, bytes| [Command::Copy { from, to: Place::Device(to), bytes }];
        // SAFETY: the copy reads `data` and fills the buffer.
        unsafe { self.written(data.len(), false, copy) }
    }

    /// Allocates `len` zeros in pinned host memory.
    #[doc(alias = "cudaMallocHost", alias = "cudaHostAlloc")]
    pub fn pinned<T: Pod>(&self, len: usize) -> Result<Buffer<T, Pinned>> {
        let storage = Storage::new::<T>(self, Space::Pinned, len, true)?;
        let region = storage.region();
        if let Some(host) = region.host().filter(|_| !self.context().backend.allocates_zeros()) {
            // SAFETY: these are the new allocation's bytes, which nothing else can reach yet.
            unsafe { std::ptr::write_bytes(host as *mut u8, 0, region.bytes) };
        }
        // SAFETY: zeros are a valid `T`.
        Ok(unsafe { Buffer::new(storage) })
    }

    /// Makes a pinned buffer of the memory that `values` already has, with no copy.
    /// [`Buffer::into_vec`] gives the vector back.
    #[doc(alias = "cudaHostRegister")]
    pub fn register<T: Pod + Send + Sync>(
        &self,
        values: Vec<T>,
    ) -> Result<Buffer<T, Pinned>, Refused<Vec<T>>> {
        // SAFETY: the memory is pinned, and holds the values.
        Storage::registered(self, values).map(|storage| unsafe { Buffer::new(storage) })
    }

    /// Allocates `len` zeros in managed memory.
    #[doc(alias = "cudaMallocManaged")]
    pub fn managed<T: Pod>(&self, len: usize) -> Result<Buffer<T, Managed>> {
        self.zeroed(len)
    }

    /// As [`zeros`](Self::zeros), from the device's pool and in the order of `stream`. Neither this call
    /// nor dropping the buffer waits, so it suits a temporary buffer in a loop. Any stream may use it.
    ///
    /// A graph holds no allocation. In a capture this allocates at once, and each replay writes the zeros.
    #[doc(alias = "cudaMallocAsync")]
    pub fn zeros_on<T: Pod>(&self, stream: &Stream, len: usize) -> Result<Buffer<T>> {
        self.filled_on(stream, T::zeroed(), len)
    }

    /// As [`uninit`](Self::uninit), from the pool as [`zeros_on`](Self::zeros_on) is.
    pub fn uninit_on<T: Pod>(&self, stream: &Stream, len: usize) -> Result<Buffer<T>> {
        // SAFETY: any bytes are a valid `T`.
        unsafe { self.unwritten_on(stream, len) }
    }

    /// As [`uninit_on`](Self::uninit_on), for any type.
    ///
    /// # Safety
    /// No element may be read as a `T` before it has been written.
    pub(crate) unsafe fn unwritten_on<T: DeviceCopy>(
        &self,
        stream: &Stream,
        len: usize,
    ) -> Result<Buffer<T>> {
        let storage = match self.running(stream)? {
            Some(queue) => Storage::pooled::<T>(self, queue, len)?,
            None => Storage::new::<T>(self, Space::Global, len, false)?,
        };
        // SAFETY: the caller's promise.
        Ok(unsafe { Buffer::new(storage) })
    }

    /// A copy of `values`, from the pool.
    pub(crate) fn copy_on<T: DeviceCopy>(
        &self,
        stream: &Stream,
        values: Slice<'_, T>,
    ) -> Result<Buffer<T>> {
        // SAFETY: the buffer is returned only with its copy queued, for which every read waits.
        let mut copy = unsafe { self.unwritten_on(stream, values.len()) }?;
        stream.copy(values, &mut copy).map(|()| copy)
    }

    /// As [`filled`](Self::filled), from the pool as [`zeros_on`](Self::zeros_on) is.
    pub fn filled_on<T: DeviceCopy>(
        &self,
        stream: &Stream,
        value: T,
        len: usize,
    ) -> Result<Buffer<T>> {
        let mut buffer = match self.running(stream)? {
            // SAFETY: the buffer is returned only with its fill queued, for which every read waits.
            Some(queue) => unsafe { Buffer::new(Storage::pooled::<T>(self, queue, len)?) },
            None => self.filled(value, len)?,
        };
        stream.fill(&mut buffer, value).map(|()| buffer)
    }

    /// Waits for the device, and releases the memory that its pool keeps for later buffers.
    #[doc(alias = "cudaMemPoolTrimTo")]
    pub fn trim_pool(&self) -> Result<()> {
        self.synchronize()?;
        self.context().call(|backend| backend.trim_pool())
    }

    /// The queue of `stream`, unless its work goes into a graph.
    pub(crate) fn running<'s>(&self, stream: &'s Stream) -> Result<Option<&'s Arc<Queue>>> {
        self.context().check_owns(stream.context(), "the stream")?;
        let Ok(queue) = stream.queue("") else { return Ok(None) };
        Ok((!self.context().call(|_| queue.is_capturing())?).then_some(queue))
    }

    fn zeroed<T: Pod, M: Memory>(&self, len: usize) -> Result<Buffer<T, M>> {
        // An empty fill touches no page, and still reports an earlier fault, as it would on a GPU.
        let is_zero = self.context().backend.allocates_zeros();
        let fill = |address, bytes| [Command::zero(address, if is_zero { 0 } else { bytes })];
        // SAFETY: the command fills the buffer unless it holds zeros, which are a valid `T`.
        unsafe { self.written(len, true, fill) }
    }

    /// Allocates a buffer and fills it. It waits for the fill, so that the buffer's first use need
    /// not wait for another stream.
    ///
    /// # Safety
    /// Given an address and a size, the commands of `fill` leave valid values in those bytes, write no
    /// others, and read only what stays borrowed.
    unsafe fn written<T: DeviceCopy, M: Memory, C: AsRef<[Command<'static>]>>(
        &self,
        len: usize,
        wants_zeros: bool,
        fill: impl FnOnce(u64, usize) -> C,
    ) -> Result<Buffer<T, M>> {
        let storage = Storage::new::<T>(self, M::SPACE, len, wants_zeros)?;
        let region = storage.region();
        // SAFETY: the caller's promise, and nothing else can reach the allocation yet.
        unsafe {
            if region.bytes != 0 {
                self.context().run_now(fill(region.address(), region.bytes).as_ref())?;
            }
            Ok(Buffer::new(storage))
        }
    }
}

impl<T: Pod> Buffer<T> {
    /// # Safety
    /// As for [`Device::borrow_buffer`].
    pub(crate) unsafe fn borrowed(device: &Device, address: u64, len: usize) -> Result<Self> {
        // SAFETY: any bytes are a valid `T`.
        Storage::borrowed::<T>(device, address, len).map(|storage| unsafe { Self::new(storage) })
    }
}

impl<T: Pod> Buffer<T, Pinned> {
    /// Waits as [`host_mut`](Self::host_mut) does, and gives the elements as a vector.
    ///
    /// That is the vector that was [registered](Device::register), unless a graph still uses it or the
    /// buffer has been cast. Otherwise it is a copy.
    pub fn into_vec(mut self) -> Result<Vec<T>, Refused<Self>> {
        let take = |buffer: &mut Self| -> Result<_> {
            drop(buffer.host_mut()?);
            match Arc::get_mut(&mut buffer.storage.resource).and_then(|it| it.take_owner()) {
                Some(values) => Ok(values),
                None => Ok(buffer.host()?.to_vec()),
            }
        };
        take(&mut self).map_err(|error| Refused { error: error.into(), value: self })
    }
}
