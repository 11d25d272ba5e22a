//! Copies in every direction.

use warpsmith_device::DeviceCopy;

use super::{Region, Slice, SliceMut};
use crate::backend::{Command, Place, Space};
use crate::error::invalid;
use crate::schedule::{Access, Lease, Queue};
use crate::{Error, Result, Stream};

/// The most host memory that a copy through the host takes.
const STAGING_BYTES: usize = 16 << 20;

fn check_lengths(from: usize, to: usize) -> Result<()> {
    if from != to {
        return Err(invalid!("cannot copy {from} elements to {to}: slice one side to fit"));
    }
    Ok(())
}

impl<'a> Region<'a> {
    /// Waits until the host may access the region, and for `also`.
    pub(super) fn lease(self, access: Access, also: Option<&Queue>) -> Result<Lease<'a>> {
        let used = self.used(access);
        used.resource.lease(used.span, also)
    }

    /// Copies between the region and `host`, in the direction that `access` gives for the region.
    ///
    /// # Safety
    /// `host` is valid for the region's size, and the caller's borrow allows `access`.
    unsafe fn transfer(self, access: Access, host: *const u8) -> Result<()> {
        let _lease = self.lease(access, Some(&self.device().queue))?;
        let (own, host, bytes) = (self.place(), Place::Host(host.expose_provenance()), self.bytes);
        let (from, to) = if access == Access::Read { (own, host) } else { (host, own) };
        // SAFETY: the caller vouches for `host`, and the lease keeps the device off the region.
        unsafe {
            match (from, to) {
                _ if bytes == 0 => {}
                (Place::Host(from), Place::Host(to)) => {
                    std::ptr::copy_nonoverlapping(from as *const u8, to as *mut u8, bytes);
                }
                _ => self.context().run_now(&[Command::Copy { from, to, bytes }])?,
            }
        }
        Ok(())
    }
}

impl<T: DeviceCopy> Slice<'_, T> {
    /// Copies the elements to a new vector, waiting as [`copy_to_host`](Self::copy_to_host) does.
    pub fn to_vec(&self) -> Result<Vec<T>> {
        let mut values = Vec::<T>::new();
        let full = Error::OutOfMemory { memory: "host", bytes: self.region.bytes };
        values.try_reserve_exact(self.len()).map_err(|_| full)?;
        // SAFETY: the vector has room, and the copy fills it with the buffer's values.
        unsafe {
            self.region.transfer(Access::Read, values.as_mut_ptr().cast())?;
            values.set_len(self.len());
        }
        Ok(values)
    }

    /// Copies the elements to a host slice of the same length.
    ///
    /// It first waits for the default stream and for every stream that writes these elements, and
    /// returns their panics and faults.
    #[doc(alias = "cudaMemcpy")]
    pub fn copy_to_host(&self, to: &mut [T]) -> Result<()> {
        check_lengths(self.len(), to.len())?;
        // SAFETY: the sizes agree, and the buffer holds valid values.
        unsafe { self.region.transfer(Access::Read, to.as_mut_ptr().cast()) }
    }
}

impl<T: DeviceCopy> SliceMut<'_, T> {
    /// Copies from a host slice of the same length.
    ///
    /// It first waits for the default stream and for every stream that uses these elements, and
    /// returns their panics and faults.
    #[doc(alias = "cudaMemcpy")]
    pub fn copy_from_host(&mut self, from: &[T]) -> Result<()> {
        check_lengths(from.len(), self.len())?;
        // SAFETY: the sizes agree, and `self` is borrowed for writing.
        unsafe { self.region.transfer(Access::Write, from.as_ptr().cast()) }
    }

    /// [`Stream::copy`] on the default stream of the receiving device, or of the sending one if
    /// these elements are pinned.
    pub fn copy_from<'b>(&mut self, from: impl Into<Slice<'b, T>>) -> Result<()> {
        let from = from.into();
        let pinned = matches!(self.region.place(), Place::Host(_));
        let device = if pinned { from.region.device() } else { self.region.device() };
        device.default_stream().copy(from, self)
    }
}

impl Stream {
    /// Copies between buffers or slices of equal length, in any kind of memory, asynchronously.
    ///
    /// The two may be on different devices, if one is this stream's. Between GPUs the copy uses
    /// peer access where there is any. To or from an emulator it goes through the host, and waits.
    #[doc(alias = "cudaMemcpyAsync", alias = "cudaMemcpyPeerAsync")]
    pub fn copy<'a, 'b, T: DeviceCopy>(
        &self,
        from: impl Into<Slice<'a, T>>,
        to: impl Into<SliceMut<'b, T>>,
    ) -> Result<()> {
        let (from, to) = (from.into(), to.into());
        check_lengths(from.len(), to.len())?;
        self.copy_bytes(from.region, to.region)
    }

    fn copy_bytes(&self, from: Region<'_>, to: Region<'_>) -> Result<()> {
        let context = self.context();
        let owns = |region: Region<'_>, what| match region.place() {
            Place::Host(_) => Ok(()),
            Place::Device(_) => context.check_owns(region.context(), what),
        };
        let (uses, bytes) = ([from.used(Access::Read), to.used(Access::Write)], from.bytes);
        let other =
            match (owns(from, "the source"), owns(to, "the target"), from.place(), to.place()) {
                (Ok(()), Ok(()), ..) if bytes == 0 => return context.check_alive(),
                (Ok(()), Ok(()), from, to) => {
                    // SAFETY: the copy touches only `uses`, which the caller has borrowed.
                    return unsafe { self.submit(&uses, &[Command::Copy { from, to, bytes }]) };
                }
                (Ok(()), Err(_), Place::Device(_), _) => to.context(),
                (Err(_), Ok(()), _, Place::Device(_)) => from.context(),
                (Err(error), ..) | (_, Err(error), ..) => return Err(error),
            };
        let queue = self.queue("a graph cannot copy between devices")?;
        other.check_alive()?;
        if bytes == 0 || !context.backend.reaches(&*other.backend) {
            return copy_through_host(queue, from, to);
        }
        let [from, to] = [from, to].map(|region| (&*region.context().backend, region.address()));
        // SAFETY: the copy touches only `uses`, which `run` keeps alive and free of races.
        queue.run(&uses, true, |backend| unsafe {
            backend.copy_between(queue.handle, from, to, bytes)
        })
    }

    /// Starts to move a managed buffer or slice to this stream's device, so that a kernel need not fetch
    /// it page by page.
    #[doc(alias = "cudaMemPrefetchAsync")]
    pub fn prefetch<'a, T: DeviceCopy>(&self, values: impl Into<Slice<'a, T>>) -> Result<()> {
        self.migrate(values.into().region, false)
    }

    /// As [`prefetch`](Self::prefetch), towards the host.
    pub fn prefetch_to_host<'a, T: DeviceCopy>(
        &self,
        values: impl Into<Slice<'a, T>>,
    ) -> Result<()> {
        self.migrate(values.into().region, true)
    }

    fn migrate(&self, region: Region<'_>, to_host: bool) -> Result<()> {
        let queue = self.queue("a graph cannot prefetch")?;
        queue.context.check_owns(region.context(), "the buffer")?;
        if region.space() != Space::Managed {
            return Err(invalid!(
                "only managed memory moves by prefetching; copy any other buffer"
            ));
        }
        queue.run(&[region.used(Access::Read)], true, |backend| match region.bytes {
            0 => Ok(()),
            bytes => backend.prefetch(queue.handle, region.address(), bytes, to_host),
        })
    }
}

fn copy_through_host(queue: &Queue, from: Region<'_>, to: Region<'_>) -> Result<()> {
    let _leases = (from.lease(Access::Read, Some(queue))?, to.lease(Access::Write, None)?);
    let mut staging = vec![0u8; from.bytes.min(STAGING_BYTES)];
    let host = Place::Host(staging.as_mut_ptr().expose_provenance());
    for (from, to) in from.chunks::<u8>(STAGING_BYTES)?.zip(to.chunks::<u8>(STAGING_BYTES)?) {
        let bytes = from.bytes;
        // SAFETY: each chunk fits in `staging`, and the leases keep both devices off the regions.
        unsafe {
            from.context().run_now(&[Command::Copy { from: from.place(), to: host, bytes }])?;
            to.context().run_now(&[Command::Copy { from: host, to: to.place(), bytes }])?;
        }
    }
    Ok(())
}
