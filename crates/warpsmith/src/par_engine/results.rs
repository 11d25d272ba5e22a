//! The two forms of each end of a chain: one leaves its result on the device, and the other waits for it.

use std::sync::Arc;

use warpsmith_device::DeviceCopy;

use super::raw::Handle;
use crate::error::invalid;
use crate::{Buffer, Device, Error, Result, SliceMut, Stream};

/// Has `queue` give work to the device's default stream, and waits. If this returns `Ok`, that work is whole.
pub(crate) fn wait<T>(device: &Device, queue: impl FnOnce(&Stream) -> Result<T>) -> Result<T> {
    let latest_panic = || device.queue.latest_panic.lock().clone();
    let before = latest_panic();
    let result = queue(device.default_stream())?;
    device.default_stream().synchronize()?;
    // Another thread that shares the stream may have been given the panic.
    match latest_panic().filter(|after| before.is_none_or(|before| !Arc::ptr_eq(&before, after))) {
        Some(panic) => Err(Error::Panic(panic)),
        None => Ok(result),
    }
}

/// As [`wait`], for work that writes one value.
///
/// # Safety
/// Unless it panics, the work must write the value.
unsafe fn wait_for_value<T: DeviceCopy>(
    device: &Device,
    queue: impl FnOnce(&Stream, Handle<'_, T>) -> Result<()>,
) -> Result<T> {
    const {
        assert!(
            align_of::<T>() <= crate::backend::ALLOCATION_ALIGN,
            "a result is aligned to at most 256 bytes"
        )
    };
    let scratch = device.default_stream().scratch().expect("a default stream is not a capture");
    let mut kept = scratch.result.lock();
    let bytes = match &mut *kept {
        Some(bytes) if bytes.len() >= size_of::<T>() => bytes,
        kept => kept.insert(device.without_caches().pinned(size_of::<T>().max(4096))?),
    };
    // SAFETY: there is room, and every buffer is aligned enough.
    wait(device, |stream| queue(stream, unsafe { Handle::of_one(bytes.as_slice_mut()) }))?;
    // SAFETY: the caller's promise, since the work is whole.
    Ok(unsafe { bytes.host()?.as_ptr().cast::<T>().read_unaligned() })
}

fn one<'a, T: DeviceCopy>(what: &str, slice: SliceMut<'a, T>) -> Result<Handle<'a, T>> {
    match slice.len() {
        1 => Ok(Handle::new(slice)),
        len => Err(invalid!("the {what} is 1 value, but its buffer has {len} elements")),
    }
}

/// An end that gives one value.
///
/// # Safety
/// Unless it panics, the work of `queue` must write that value.
pub(crate) unsafe trait End<'a>: Sized {
    type Output: DeviceCopy;

    fn device(&self) -> &'a Device;
    fn queue(self, stream: &Stream, result: Handle<'_, Self::Output>) -> Result<()>;

    fn on(self, stream: &Stream, result: SliceMut<'_, Self::Output>) -> Result<()> {
        self.queue(stream, one("result", result)?)
    }

    fn wait(self) -> Result<Self::Output> {
        // SAFETY: the implementor's promise.
        unsafe { wait_for_value(self.device(), |stream, result| self.queue(stream, result)) }
    }
}

/// An end that gives an element for each of the input's.
///
/// # Safety
/// Unless it panics, the work of `queue` must write all of `out`.
pub(crate) unsafe trait Fills<'a>: Sized {
    type Element: DeviceCopy;

    /// The device, and the input's length.
    fn extent(&self) -> (&'a Device, usize);
    /// # Safety
    /// `out` must have that length.
    unsafe fn queue(self, stream: &Stream, out: Handle<'_, Self::Element>) -> Result<()>;

    fn on(self, stream: &Stream, out: SliceMut<'_, Self::Element>) -> Result<()> {
        let (len, room) = (self.extent().1, out.len());
        if len != room {
            return Err(invalid!("there are {len} items, but the output has {room} elements"));
        }
        // SAFETY: the lengths agree.
        unsafe { self.queue(stream, Handle::new(out)) }
    }

    fn wait(self) -> Result<Buffer<Self::Element>> {
        let (device, len) = self.extent();
        wait(device, |stream| {
            // SAFETY: the buffer is returned only once all of it has been written.
            let mut out = unsafe { device.unwritten_on(stream, len) }?;
            self.on(stream, out.as_slice_mut()).map(|()| out)
        })
    }
}

/// An end that gives up to an element for each of the input's, and their number.
///
/// # Safety
/// Unless it panics, the work of `queue` must write the count, and so many elements at the start of `out`.
pub(crate) unsafe trait Compacts<'a>: Sized {
    type Element: DeviceCopy;

    /// The device, and the input's length.
    fn extent(&self) -> (&'a Device, usize);
    /// # Safety
    /// `out` must have at least that length.
    unsafe fn queue(
        self,
        stream: &Stream,
        out: Handle<'_, Self::Element>,
        count: Handle<'_, usize>,
    ) -> Result<()>;

    fn on(
        self,
        stream: &Stream,
        out: SliceMut<'_, Self::Element>,
        count: SliceMut<'_, usize>,
    ) -> Result<()> {
        let (len, room) = (self.extent().1, out.len());
        if len > room {
            return Err(invalid!("there may be {len} items, but the output has room for {room}"));
        }
        // SAFETY: there is room.
        unsafe { self.queue(stream, Handle::new(out), one("count", count)?) }
    }

    fn wait(self) -> Result<Buffer<Self::Element>> {
        let ((device, len), stream) = (self.extent(), self.extent().0.default_stream());
        // SAFETY: a buffer is returned only with elements that have been written, or copied from such.
        unsafe {
            let mut out = device.unwritten_on(stream, len)?;
            let count = wait_for_value(device, |stream, count| {
                self.queue(stream, Handle::new(out.as_slice_mut()), count)
            })?;
            out.truncate(count);
            if count >= len / 4 {
                return Ok(out);
            }
            let mut smaller = device.unwritten_on(stream, count)?;
            stream.copy(&out, &mut smaller).map(|()| smaller)
        }
    }
}
