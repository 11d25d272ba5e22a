//! The host's direct access to pinned and managed memory.

use std::fmt;
use std::ops::{Deref, DerefMut};

use warpsmith_device::DeviceCopy;

use super::{Buffer, HostMemory};
use crate::schedule::{Access, Lease};
use crate::{Error, Result};

/// A pinned or managed buffer's elements, from [`Buffer::host`].
pub struct HostSlice<'a, T> {
    values: Elements<T>,
    _lease: Lease<'a>,
}

/// A pinned or managed buffer's elements, from [`Buffer::host_mut`].
pub struct HostSliceMut<'a, T> {
    values: Elements<T>,
    _lease: Lease<'a>,
}

/// The elements, as a raw pointer. A reference would have to stay valid throughout a call such as
/// `drop(slice)`, but a graph replay on another thread may start to write as soon as the lease ends
/// inside that call.
struct Elements<T>(*mut [T]);

// SAFETY: it stands for a `&[T]` or a `&mut [T]`.
unsafe impl<T: Send + Sync> Send for Elements<T> {}
// SAFETY: as for `Send`.
unsafe impl<T: Sync> Sync for Elements<T> {}

impl<T: DeviceCopy, M: HostMemory> Buffer<T, M> {
    /// Waits for the work that writes the buffer, returns its panics and faults, and lends the
    /// elements to the host.
    pub fn host(&self) -> Result<HostSlice<'_, T>> {
        let (values, _lease) = self.lend(Access::Read)?;
        Ok(HostSlice { values, _lease })
    }

    /// Waits for the work that uses the buffer, returns its panics and faults, and lends the
    /// elements to the host for writing.
    pub fn host_mut(&mut self) -> Result<HostSliceMut<'_, T>> {
        let (values, _lease) = self.lend(Access::Write)?;
        Ok(HostSliceMut { values, _lease })
    }

    fn lend(&self, access: Access) -> Result<(Elements<T>, Lease<'_>)> {
        let region = self.as_slice().region;
        let host =
            region.host().ok_or(Error::Unsupported { what: "host access to this memory" })?;
        let values = std::ptr::slice_from_raw_parts_mut(host as *mut T, self.len());
        Ok((Elements(values), region.lease(access, None)?))
    }
}

impl<T> Deref for HostSlice<'_, T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        // SAFETY: the memory is initialised and aligned. Writes in flight have ended, and the
        // buffer's borrow and the lease keep out new ones.
        unsafe { &*self.values.0 }
    }
}

impl<T> Deref for HostSliceMut<'_, T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        // SAFETY: as for `deref_mut`.
        unsafe { &*self.values.0 }
    }
}

impl<T> DerefMut for HostSliceMut<'_, T> {
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: the memory is initialised and aligned. All uses in flight have ended, and the
        // buffer's exclusive borrow and the lease keep out new ones.
        unsafe { &mut *self.values.0 }
    }
}

impl<T: fmt::Debug> fmt::Debug for HostSlice<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}

impl<T: fmt::Debug> fmt::Debug for HostSliceMut<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}
