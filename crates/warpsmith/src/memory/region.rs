//! Ranges of an allocation's bytes.

use std::ops::{Bound, Range, RangeBounds};

use warpsmith_device::abi::RawCapture;

use super::storage::{Storage, element_size};
use crate::backend::{Place, Space};
use crate::error::invalid;
use crate::schedule::{Access, Context, Span, Use};
use crate::{Device, Result};

impl Storage {
    #[inline]
    pub(super) fn region(&self) -> Region<'_> {
        Region { storage: self, start: 0, bytes: self.allocation.bytes }
    }
}

/// A range of an allocation's bytes, always in bounds.
#[derive(Clone, Copy)]
pub(crate) struct Region<'a> {
    storage: &'a Storage,
    start: usize,
    pub bytes: usize,
}

impl<'a> Region<'a> {
    pub(crate) fn device(self) -> &'a Device {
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

    pub(super) fn space(self) -> Space {
        self.storage.allocation.space
    }

    /// Refuses to see the region as elements of type `U`, unless they fill it and are aligned.
    pub(super) fn check_cast<U>(self) -> Result<Self> {
        let (name, size, align) =
            (std::any::type_name::<U>(), element_size::<U>()?, align_of::<U>());
        if !self.bytes.is_multiple_of(size) {
            return Err(invalid!("cannot cast {} bytes to `{name}`, which has {size}", self.bytes));
        }
        let places = [Some(self.address() as usize), self.host()];
        if !places.into_iter().flatten().all(|place| place.is_multiple_of(align)) {
            return Err(invalid!(
                "cannot cast to `{name}`: the start is not aligned to {align} bytes"
            ));
        }
        Ok(self)
    }

    /// What a closure holds of it.
    pub(crate) fn capture<T>(self) -> RawCapture {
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
}
