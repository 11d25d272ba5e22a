//! The ends that write buffers.

use warpsmith_device::DeviceCopy;

use super::folds::Operator;
use super::{Chain, First, Indexed, ParIter, RadixKey};
use crate::par_engine::{self, Collect, Compacts, Fills, Input, Prefixes, Runs, Select};
use crate::{Buffer, Result, SliceMut, Stream};

/// What a chain can be collected into: a [`Buffer`], or a `Vec` on the host.
#[doc(alias = "FromParallelIterator")]
pub trait FromParIter<T>: Sized {
    /// Makes it of the items, which are on the device.
    fn from_buffer(items: Buffer<T>) -> Result<Self>;
}

impl<T: DeviceCopy> FromParIter<T> for Buffer<T> {
    fn from_buffer(items: Self) -> Result<Self> {
        Ok(items)
    }
}

impl<T: DeviceCopy> FromParIter<T> for Vec<T> {
    fn from_buffer(items: Buffer<T>) -> Result<Self> {
        items.to_vec()
    }
}

impl<'a, C: Chain> ParIter<'a, C> {
    /// Calls `f` for each item, and waits until that is done.
    pub fn for_each(self, f: impl Fn(C::Item)) -> Result<()> {
        let device = self.input.as_ref().map_err(Clone::clone)?.device();
        par_engine::wait(device, |stream| self.for_each_on(stream, f))
    }

    /// Queues [`for_each`](Self::for_each) on a stream.
    pub fn for_each_on(self, stream: &Stream, f: impl Fn(C::Item)) -> Result<()> {
        let (input, call) = self.map(f).split()?;
        input.for_each(stream, move |index, item| _ = call(index, item))
    }

    /// As [`split`](Self::split), for a chain that drops no item.
    #[expect(clippy::type_complexity, reason = "a closure has no name")]
    fn split_unfiltered(
        self,
    ) -> Result<(Input<'a, C::Source>, impl Fn(usize, First<C>) -> C::Item)> {
        let (input, keep) = self.split()?;
        Ok((input, move |index, item| {
            keep(index, item).unwrap_or_else(|| unreachable!("the chain has no filter"))
        }))
    }
}

/// Writes both forms of each scan.
macro_rules! scans {
    ($($(#[$doc:meta])* $name:ident, $on:ident, is_exclusive: $is_exclusive:literal;)*) => {$(
        $(#[$doc])*
        ///
        /// `identity` and `op` are as for [`reduce`](Self::reduce).
        pub fn $name(self, identity: impl Fn() -> T, op: impl Fn(T, T) -> T) -> Result<Buffer<T>>
        where
            C: Indexed,
        {
            let (input, value) = self.split_unfiltered()?;
            Prefixes::<_, _, _, $is_exclusive>(input, value, Operator(identity, op)).wait()
        }

        #[doc = concat!("Queues [`", stringify!($name), "`](Self::", stringify!($name), ") on a stream. `out` has an element for each item.")]
        pub fn $on<'o>(
            self,
            stream: &Stream,
            out: impl Into<SliceMut<'o, T>>,
            identity: impl Fn() -> T,
            op: impl Fn(T, T) -> T,
        ) -> Result<()>
        where
            C: Indexed,
        {
            let (input, value) = self.split_unfiltered()?;
            Prefixes::<_, _, _, $is_exclusive>(input, value, Operator(identity, op)).on(stream, out.into())
        }
    )*};
}

impl<T: DeviceCopy, C: Chain<Item = T>> ParIter<'_, C> {
    /// The items, in order, as a new [`Buffer`] or `Vec`.
    ///
    /// After a filter it first takes room for every item of the source, and keeps it unless less than a quarter is
    /// used.
    pub fn collect<B: FromParIter<T>>(self) -> Result<B> {
        B::from_buffer(if const { C::FILTERS } {
            self.split().and_then(|(input, keep)| Select(input, keep).wait())?
        } else {
            self.split_unfiltered().and_then(|(input, value)| Collect(input, value).wait())?
        })
    }

    /// Queues [`collect`](Self::collect) on a stream. `out` has an element for each item.
    #[doc(alias = "collect_into_vec")]
    pub fn collect_on<'o>(self, stream: &Stream, out: impl Into<SliceMut<'o, T>>) -> Result<()>
    where
        C: Indexed,
    {
        self.split_unfiltered()
            .and_then(|(input, value)| Collect(input, value).on(stream, out.into()))
    }

    /// Queues [`collect`](Self::collect) on a stream, for a chain with a filter.
    ///
    /// The items go to the start of `out`, which has room for every item of the source. Their number goes to the
    /// one element of `count`.
    pub fn compact_on<'o, 'c>(
        self,
        stream: &Stream,
        out: impl Into<SliceMut<'o, T>>,
        count: impl Into<SliceMut<'c, usize>>,
    ) -> Result<()> {
        self.split()
            .and_then(|(input, keep)| Select(input, keep).on(stream, out.into(), count.into()))
    }

    scans! {
        /// For each item, the total of the items up to and including it.
        #[doc(alias("scan", "prefix_sum"))]
        inclusive_scan, inclusive_scan_on, is_exclusive: false;
        /// For each item, the total of the items before it.
        exclusive_scan, exclusive_scan_on, is_exclusive: true;
    }
}

impl<K: RadixKey, T: DeviceCopy, C: Chain<Item = (K, T)>> ParIter<'_, C> {
    /// For each run of neighbouring items with equal keys, the key and the total of the values. `op` must be
    /// associative. To get one total for each key, sort by the key first.
    pub fn reduce_by_key(self, op: impl Fn(T, T) -> T) -> Result<Buffer<(K, T)>> {
        self.split().and_then(|(input, keep)| Runs(input, keep, op).wait())
    }

    /// Queues [`reduce_by_key`](Self::reduce_by_key) on a stream. `out` and `count` are as for
    /// [`compact_on`](Self::compact_on).
    pub fn reduce_by_key_on<'o, 'c>(
        self,
        stream: &Stream,
        out: impl Into<SliceMut<'o, (K, T)>>,
        count: impl Into<SliceMut<'c, usize>>,
        op: impl Fn(T, T) -> T,
    ) -> Result<()> {
        self.split()
            .and_then(|(input, keep)| Runs(input, keep, op).on(stream, out.into(), count.into()))
    }
}
