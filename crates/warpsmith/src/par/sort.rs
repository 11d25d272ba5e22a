//! Stable sorts.

use std::cmp::Ordering;

use warpsmith_device::DeviceCopy;

use super::RadixKey;
use crate::par_engine::{self, wait};
use crate::{Buffer, Memory, Result, Slice, SliceMut, Stream};

/// The largest element that a sort moves in every pass. For a larger one it sorts indices.
const LARGEST: usize = 32;

fn sort_by_key<T: DeviceCopy, K: RadixKey>(
    stream: &Stream,
    data: SliceMut<'_, T>,
    key: impl Fn(&T) -> K,
) -> Result<()> {
    if const { size_of::<T>() <= LARGEST } {
        par_engine::sort_by_key(stream, data, key)
    } else {
        through_indices(stream, data, K::ANY, |entries, elements| {
            let pairs = entries.par_iter_mut().zip(elements);
            pairs.for_each_on(stream, move |(entry, element)| entry.0 = key(element))?;
            par_engine::sort_by_key(stream, entries.as_slice_mut(), |entry| entry.0)
        })
    }
}

fn sort_by<T: DeviceCopy>(
    stream: &Stream,
    data: SliceMut<'_, T>,
    compare: impl Fn(&T, &T) -> Ordering,
) -> Result<()> {
    if const { size_of::<T>() <= LARGEST } {
        par_engine::sort_by(stream, data, move |a, b| compare(a, b).is_lt())
    } else {
        through_indices(stream, data, (), |entries, elements| {
            let elements = elements.capture();
            par_engine::sort_by(stream, entries.as_slice_mut(), move |a, b| {
                compare(&elements[a.1], &elements[b.1]).is_lt()
            })
        })
    }
}

/// Has `sort` put the elements' indices in order, each beside a key that starts as `key`. Then it moves each
/// element once. No index is lost if a closure panics, and so no element is.
fn through_indices<T: DeviceCopy, K: DeviceCopy>(
    stream: &Stream,
    data: SliceMut<'_, T>,
    key: K,
    sort: impl FnOnce(&mut Buffer<(K, usize)>, Slice<'_, T>) -> Result<()>,
) -> Result<()> {
    let (device, len) = (data.region.device(), data.len());
    let (mut entries, copy) =
        (device.filled_on(stream, (key, 0), len)?, device.copy_on(stream, data.as_slice())?);
    entries.par_iter_mut().enumerate().for_each_on(stream, |(index, entry)| entry.1 = index)?;
    sort(&mut entries, copy.as_slice())?;
    let elements = copy.capture();
    entries.par_iter().map(move |entry| elements[entry.1]).collect_on(stream, data)
}

macro_rules! sorts {
    ($([$($generics:tt)*] $owner:ty),*) => {$(
        impl<$($generics)*> $owner {
            /// Sorts the elements by radix, and waits until that is done.
            ///
            /// Each sort is stable, and takes as much memory again from the device's pool. If its closure panics or
            /// contradicts itself, the elements are left in some order, and none is lost.
            pub fn par_sort(&mut self) -> Result<()>
            where
                T: RadixKey,
            {
                let data = self.as_slice_mut();
                wait(data.region.device(), |stream| par_engine::sort(stream, data))
            }

            /// Queues [`par_sort`](Self::par_sort) on a stream.
            pub fn par_sort_on(&mut self, stream: &Stream) -> Result<()>
            where
                T: RadixKey,
            {
                par_engine::sort(stream, self.as_slice_mut())
            }

            /// As [`par_sort`](Self::par_sort), by each element's `key`, which is asked for more than once.
            #[doc(alias = "sort_pairs")]
            pub fn par_sort_by_key<K: RadixKey>(&mut self, key: impl Fn(&T) -> K) -> Result<()> {
                let data = self.as_slice_mut();
                wait(data.region.device(), |stream| sort_by_key(stream, data, key))
            }

            /// Queues [`par_sort_by_key`](Self::par_sort_by_key) on a stream.
            pub fn par_sort_by_key_on<K: RadixKey>(&mut self, stream: &Stream, key: impl Fn(&T) -> K) -> Result<()> {
                sort_by_key(stream, self.as_slice_mut(), key)
            }

            /// As [`par_sort`](Self::par_sort), in the order that `compare` gives. This is a merge sort, and is slower.
            pub fn par_sort_by(&mut self, compare: impl Fn(&T, &T) -> Ordering) -> Result<()> {
                let data = self.as_slice_mut();
                wait(data.region.device(), |stream| sort_by(stream, data, compare))
            }

            /// Queues [`par_sort_by`](Self::par_sort_by) on a stream.
            pub fn par_sort_by_on(&mut self, stream: &Stream, compare: impl Fn(&T, &T) -> Ordering) -> Result<()> {
                sort_by(stream, self.as_slice_mut(), compare)
            }

            /// The same as [`par_sort`](Self::par_sort).
            pub fn par_sort_unstable(&mut self) -> Result<()>
            where
                T: RadixKey,
            {
                self.par_sort()
            }

            /// The same as [`par_sort_by_key`](Self::par_sort_by_key).
            pub fn par_sort_unstable_by_key<K: RadixKey>(&mut self, key: impl Fn(&T) -> K) -> Result<()> {
                self.par_sort_by_key(key)
            }

            /// The same as [`par_sort_by`](Self::par_sort_by).
            pub fn par_sort_unstable_by(&mut self, compare: impl Fn(&T, &T) -> Ordering) -> Result<()> {
                self.par_sort_by(compare)
            }
        }
    )*};
}
sorts!([T: DeviceCopy, M: Memory] Buffer<T, M>, [T: DeviceCopy] SliceMut<'_, T>);
