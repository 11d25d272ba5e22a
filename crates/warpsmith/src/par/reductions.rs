//! The ends that give one value.

use std::cmp::Ordering;
use std::iter::Sum;
use std::marker::PhantomData;

use warpsmith_algorithms::Count;
use warpsmith_device::DeviceCopy;

use super::folds::{Adding, Finding, Operator};
use super::{Chain, Detach, Indexed, ParIter};
use crate::par_engine::{End, Extreme, Fold, Reduce};
use crate::{Result, SliceMut, Stream};

/// Writes both forms of each end. The body gives its [`End`].
macro_rules! ends {
    ($(
        $(#[$doc:meta])*
        $name:ident, $on:ident[$($generics:tt)*]($this:ident $(, $param:ident: $type:ty)*) -> $output:ty
            where [$($bounds:tt)*] $body:block
    )*) => {$(
        $(#[$doc])*
        pub fn $name<$($generics)*>($this $(, $param: $type)*) -> Result<$output> where $($bounds)* {
            $body?.wait()
        }

        #[doc = concat!("Queues [`", stringify!($name), "`](Self::", stringify!($name), ") on a stream. `result` has one element.")]
        pub fn $on<'r, $($generics)*>(
            $this,
            stream: &Stream,
            result: impl Into<SliceMut<'r, $output>>,
            $($param: $type),*
        ) -> Result<()> where $($bounds)* {
            $body?.on(stream, result.into())
        }
    )*};
}

impl<'a, C: Chain> ParIter<'a, C> {
    fn folded<M: Fold<C::Item>>(self, fold: M) -> Result<impl End<'a, Output = M::Output>> {
        self.split().map(|(input, keep)| Reduce(input, keep, fold))
    }

    fn extreme_by<const IS_GREATEST: bool>(
        self,
        compare: impl Fn(&C::Item, &C::Item) -> Ordering,
    ) -> Result<impl End<'a, Output = Option<C::Value>>>
    where
        C: Detach,
    {
        self.folded(Extreme::<C, _, _, IS_GREATEST>::new(|_| (), move |a, b| compare(&a.1, &b.1)))
    }

    fn extreme_by_key<K: Ord, const IS_GREATEST: bool>(
        self,
        key: impl Fn(&C::Item) -> K,
    ) -> Result<impl End<'a, Output = Option<C::Value>>>
    where
        C: Detach,
    {
        self.folded(Extreme::<C, _, _, IS_GREATEST>::new(key, |a, b| a.0.cmp(&b.0)))
    }

    ends! {
        /// Adds the items, in any order. On one device, the same floats give the same bits in every run.
        sum, sum_on[S: DeviceCopy + Sum + Sum<C::Item>](self) -> S where [] {
            self.folded(Adding(PhantomData))
        }

        /// Combines the items in order. `op` must be associative, and `identity` must give a value that changes
        /// no other. On one device, the calls are grouped in the same way in every run.
        reduce, reduce_on[](self, identity: impl Fn() -> C::Item, op: impl Fn(C::Item, C::Item) -> C::Item) -> C::Item
            where [C::Item: DeviceCopy] {
            self.folded(Operator(identity, op))
        }

        /// The number of items.
        count, count_on[](self) -> usize where [] {
            self.folded(Count)
        }

        /// The least item, and of equals the first. A reference to an element comes back as a copy.
        #[doc(alias = "min_element")]
        min, min_on[](self) -> Option<C::Value> where [C: Detach<Item: Ord>] {
            self.extreme_by::<false>(Ord::cmp)
        }

        /// The greatest item, and of equals the last. A reference to an element comes back as a copy.
        #[doc(alias = "max_element")]
        max, max_on[](self) -> Option<C::Value> where [C: Detach<Item: Ord>] {
            self.extreme_by::<true>(Ord::cmp)
        }

        /// As [`min`](Self::min), in the order that `compare` gives.
        min_by, min_by_on[](self, compare: impl Fn(&C::Item, &C::Item) -> Ordering) -> Option<C::Value> where [C: Detach] {
            self.extreme_by::<false>(compare)
        }

        /// As [`max`](Self::max), in the order that `compare` gives.
        max_by, max_by_on[](self, compare: impl Fn(&C::Item, &C::Item) -> Ordering) -> Option<C::Value> where [C: Detach] {
            self.extreme_by::<true>(compare)
        }

        /// As [`min`](Self::min), in the order of the items' keys. `key` is called more than once for an item.
        min_by_key, min_by_key_on[K: Ord](self, key: impl Fn(&C::Item) -> K) -> Option<C::Value> where [C: Detach] {
            self.extreme_by_key::<K, false>(key)
        }

        /// As [`max`](Self::max), in the order of the items' keys. `key` is called more than once for an item.
        max_by_key, max_by_key_on[K: Ord](self, key: impl Fn(&C::Item) -> K) -> Option<C::Value> where [C: Detach] {
            self.extreme_by_key::<K, true>(key)
        }

        /// Whether any item passes the `test`. It stops soon after one has.
        any, any_on[](self, test: impl Fn(C::Item) -> bool) -> bool where [] {
            self.map(test).folded(Finding::<_, false>(|index: Option<usize>| index.is_some()))
        }

        /// Whether every item passes the `test`. It stops soon after one has not.
        all, all_on[](self, test: impl Fn(C::Item) -> bool) -> bool where [] {
            self.map(move |item| !test(item)).folded(Finding::<_, false>(|index: Option<usize>| index.is_none()))
        }

        /// The index of the first item that passes the `test`. It stops soon after that one.
        #[doc(alias("position", "find_if"))]
        position_first, position_first_on[](self, test: impl Fn(C::Item) -> bool) -> Option<usize> where [C: Indexed] {
            self.map(test).folded(Finding::<_, true>(std::convert::identity))
        }
    }
}
