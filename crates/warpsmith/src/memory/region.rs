//! Untyped memory: an allocation, and ranges of its bytes.

use std::ops::{Bound, Range, RangeBounds};
use std::sync::Arc;

use warpsmith_device::abi::RawCapture;

use crate::backend::{ALLOCATION_ALIGN, Allocation, Place, Space};
use crate::error::invalid;
use crate::schedule::{Access, Context, Owned, Resource, Span, Use};
use crate::{Device, Error, Result};

pub(super) struct Storage {
    pub device: Device,
    resource: Arc<Resource>,
    allocation: Allocation,
}

impl Storage {
    /// Room for `len` values of `T`, with unspecified contents.
    pub(super) fn new<T>(device: &Device, space: Space, len: usize) -> Result<Self> {
        let bytes = byte_size::<T>(len)?;
        let context = device.context();
        context.check_alive()?;
        if space == Space::Managed && !context.info.managed_memory {
            // On such a device, touching managed memory while any kernel runs kills the process.
            return Err(Error::Unsupported { what: "on this device, managed memory" });
        }
        let (allocation, owned) = if bytes == 0 {
            // Even an empty slice needs an address that is aligned and not null.
            let host = (space != Space::Global).then_some(ALLOCATION_ALIGN);
            (Allocation { space, bytes, address: ALLOCATION_ALIGN as u64, host }, Owned::Nothing)
        } else {
            let allocation = context.call(|backend| backend.allocate(space, bytes))?;
            (allocation, Owned::Memory(allocation))
        };
        Ok(Self { device: device.clone(), resource: Resource::new(context, owned), allocation })
    }

    /// The `len` values of `T` at `address`, if the driver agrees that they are the device's.
    pub(super) fn borrowed<T>(device: &Device, address: u64, len: usize) -> Result<Self> {
        let (bytes, context) = (byte_size::<T>(len)?, device.context());
        let cuda = context.backend.cuda()?;
        if bytes == 0 {
            return Self::new::<T>(device, Space::Global, 0);
        }
        let end = borrowed_end::<T>(address, bytes)?;
        context.call(|_| cuda.admit_memory(address, end, || context.is_in_capture()))?;
        let allocation = Allocation { space: Space::Global, bytes, address, host: None };
        let resource = Resource::new(context, Owned::Borrowed);
        Ok(Self { device: device.clone(), resource, allocation })
    }

    #[inline]
    pub(super) fn region(&self) -> Region<'_> {
        Region { storage: self, start: 0, bytes: self.allocation.bytes }
    }
}

fn byte_size<T>(len: usize) -> Result<usize> {
    let name = std::any::type_name::<T>();
    if size_of::<T>() == 0 {
        return Err(invalid!("a buffer cannot hold `{name}`, whose size is zero"));
    }
    if align_of::<T>() > ALLOCATION_ALIGN {
        return Err(invalid!(
            "a buffer cannot hold `{name}`: it is aligned above {ALLOCATION_ALIGN} bytes"
        ));
    }
    let layout = std::alloc::Layout::array::<T>(len);
    layout.map(|l| l.size()).map_err(|_| invalid!("the size of {len} values of `{name}` overflows"))
}

/// Checks what needs no driver, and gives the address after the last byte.
fn borrowed_end<T>(address: u64, bytes: usize) -> Result<u64> {
    let (name, align) = (std::any::type_name::<T>(), align_of::<T>());
    let refuse = |why: &str| invalid!("cannot borrow {bytes} bytes at {address:#x}: {why}");
    if address == 0 {
        return Err(refuse("the pointer is null"));
    }
    if !address.is_multiple_of(align as u64) {
        return Err(refuse(&format!("`{name}` must be aligned to {align} bytes")));
    }
    address.checked_add(bytes as u64).ok_or_else(|| refuse("the end overflows"))
}

/// A range of an allocation's bytes, always in bounds.
#[derive(Clone, Copy)]
pub(crate) struct Region<'a> {
    storage: &'a Storage,
    start: usize,
    pub bytes: usize,
}

impl<'a> Region<'a> {
    pub(super) fn device(self) -> &'a Device {
        &self.storage.device
    }

    #[inline]
    pub(crate) fn context(self) -> &'a Context {
        &self.storage.resource.context
    }

    #[inline]
    pub(crate) fn address(self) -> u64 {
        self.storage.allocation.address + self.start as u64
    }

    pub(crate) fn host(self) -> Option<usize> {
        self.storage.allocation.host.map(|host| host + self.start)
    }

    pub(super) fn place(self) -> Place {
        match (self.storage.allocation.space, self.host()) {
            (Space::Pinned, Some(host)) => Place::Host(host),
            _ => Place::Device(self.address()),
        }
    }

    #[inline]
    pub(crate) fn used(self, access: Access) -> Use<'a> {
        let span = Span { range: self.start..self.start + self.bytes, access };
        Use { resource: &self.storage.resource, span }
    }

    #[inline]
    pub(crate) fn len<T>(self) -> usize {
        self.bytes / size_of::<T>()
    }

    /// What a closure holds of it.
    pub(super) fn capture<T>(self) -> RawCapture {
        let pointer = std::ptr::from_ref(self.storage).cast();
        RawCapture { pointer, len: self.len::<T>(), start: self.start }
    }

    /// The region of a handle to elements that have this `size`.
    ///
    /// # Safety
    /// The handle must come from [`capture`](Self::capture), of a region that is borrowed for `'a`.
    pub(crate) unsafe fn captured(handle: RawCapture, size: usize) -> Self {
        // SAFETY: the caller's promise.
        let storage = unsafe { &*handle.pointer.cast() };
        Self { storage, start: handle.start, bytes: handle.len * size }
    }

    /// The elements in `range`.
    pub(super) fn part<T>(self, range: impl RangeBounds<usize>) -> Result<Self> {
        let range = resolve(range, self.len::<T>())?;
        let (start, bytes) = (range.start * size_of::<T>(), range.len() * size_of::<T>());
        Ok(Self { start: self.start + start, bytes, ..self })
    }

    /// Consecutive parts of `len` elements, the last of which may be shorter.
    pub(super) fn chunks<T>(
        self,
        len: usize,
    ) -> Result<impl ExactSizeIterator<Item = Self> + use<'a, T>> {
        if len == 0 {
            return Err(invalid!("a chunk needs at least one element"));
        }
        let step = len.saturating_mul(size_of::<T>());
        Ok((0..self.bytes).step_by(step).map(move |offset| Self {
            start: self.start + offset,
            bytes: step.min(self.bytes - offset),
            ..self
        }))
    }
}

fn resolve(range: impl RangeBounds<usize>, len: usize) -> Result<Range<usize>> {
    // The bounds have 128 bits, so that `usize::MAX` is reported as it was written.
    let start = match range.start_bound() {
        Bound::Included(&start) => start as u128,
        Bound::Excluded(&start) => start as u128 + 1,
        Bound::Unbounded => 0,
    };
    let end = match range.end_bound() {
        Bound::Included(&end) => end as u128 + 1,
        Bound::Excluded(&end) => end as u128,
        Bound::Unbounded => len as u128,
    };
    if start > end || end > len as u128 {
        return Err(invalid!("the range {start}..{end} is not within a length of {len}"));
    }
    Ok(start as usize..end as usize)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranges_agree_with_slices() {
        let points = [0, 1, 3, 4, 5, usize::MAX];
        let bounds = points.iter().flat_map(|&p| [Bound::Included(p), Bound::Excluded(p)]);
        let bounds: Vec<_> = bounds.chain([Bound::Unbounded]).collect();
        let data = [0, 1, 2, 3];
        for &start in &bounds {
            for &end in &bounds {
                let ours = resolve((start, end), data.len()).ok().map(|range| &data[range]);
                assert_eq!(ours, data.get((start, end)), "{start:?} to {end:?}");
            }
        }
    }

    #[test]
    fn refuses_impossible_pointers() {
        assert_eq!(borrowed_end::<f32>(4, 8).unwrap(), 12);
        for (address, why) in [(0, "null"), (6, "aligned to 4"), (u64::MAX - 3, "overflows")] {
            let message = borrowed_end::<f32>(address, 8).unwrap_err().to_string();
            assert!(message.contains(why), "{message}");
        }
    }

    #[test]
    fn refuses_impossible_sizes() {
        #[repr(align(512))]
        struct Wide(#[expect(dead_code)] u8);
        assert_eq!(byte_size::<f32>(3).unwrap(), 12);
        assert!(byte_size::<()>(1).is_err());
        assert!(byte_size::<Wide>(1).is_err());
        assert!(byte_size::<u64>(usize::MAX / 8 + 1).is_err());
        assert!(byte_size::<u8>(usize::MAX).is_err());
    }
}
