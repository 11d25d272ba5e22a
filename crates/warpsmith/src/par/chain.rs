//! What a chain does to one item.

use std::marker::PhantomData;

use warpsmith_device::DeviceCopy;

use super::First;
use crate::par_engine::{Elements, Indices, Integer, Lender, Range, Source};

/// The source and the adaptors of a [`ParIter`](super::ParIter).
pub trait Chain: Sealed {
    /// What it yields.
    type Item;
    #[doc(hidden)]
    type Source: Source;
    /// Whether it may drop an item.
    #[doc(hidden)]
    const FILTERS: bool;

    /// What becomes of the source's item at `index`.
    #[doc(hidden)]
    fn apply(&self, index: usize, item: First<Self>) -> Option<Self::Item>;
}

/// Keeps [`Chain`] to this module's types.
pub trait Sealed {}

/// A chain with no `filter` or `filter_map`, so that each item has an index.
#[diagnostic::on_unimplemented(
    message = "after a filter, items have no index",
    note = "`zip` or `enumerate` before the filter, or `collect` first; to collect on a stream, use `compact_on`"
)]
#[doc(alias = "IndexedParallelIterator")]
pub trait Indexed: Chain {}

/// A chain whose items can leave the device, as those of `min` and `max` do.
#[diagnostic::on_unimplemented(
    message = "these items cannot be returned from the device",
    note = "`map` them to values first"
)]
pub trait Detach: Chain {
    /// The item, with a copy in the place of each reference to a buffer's element.
    type Value: DeviceCopy;

    #[doc(hidden)]
    fn detach(item: Self::Item) -> Self::Value;
    #[doc(hidden)]
    fn lend(value: &Self::Value, lender: Lender) -> Self::Item;
}

/// A source's own items.
pub struct Start<S>(pub(super) PhantomData<S>);
/// What a closure makes of each item.
pub struct Map<C, F>(pub(super) C, pub(super) F);
/// A copy of what each item refers to.
pub struct Copied<C>(pub(super) C);
/// The items that pass a test.
pub struct Filter<C, F>(pub(super) C, pub(super) F);
/// What a closure makes of each item, if anything.
pub struct FilterMap<C, F>(pub(super) C, pub(super) F);
/// Each item after its index.
pub struct Enumerate<C>(pub(super) C);
/// The items of two chains, in pairs.
pub struct Zip<A, B>(pub(super) A, pub(super) B);

macro_rules! chains {
    ($(
        [$($generics:tt)*] $chain:ty: $source:ty => $item:ty, filters: $filters:expr,
        |$this:ident, $index:pat_param, $first:pat_param| $apply:expr;
    )*) => {$(
        impl<$($generics)*> Sealed for $chain {}
        impl<$($generics)*> Chain for $chain {
            type Item = $item;
            type Source = $source;
            const FILTERS: bool = $filters;

            #[inline(always)]
            fn apply(&$this, $index: usize, $first: First<Self>) -> Option<$item> {
                $apply
            }
        }
    )*};
}
chains! {
    [S: Source] Start<S>: S => S::Item, filters: false,
        |self, _, item| Some(item);
    [C: Chain, R, F: Fn(C::Item) -> R] Map<C, F>: C::Source => R, filters: C::FILTERS,
        |self, index, item| Some((self.1)(self.0.apply(index, item)?));
    ['a, T: Copy + 'a, C: Chain<Item = &'a T>] Copied<C>: C::Source => T, filters: C::FILTERS,
        |self, index, item| Some(*self.0.apply(index, item)?);
    [C: Chain, F: Fn(&C::Item) -> bool] Filter<C, F>: C::Source => C::Item, filters: true,
        |self, index, item| self.0.apply(index, item).filter(&self.1);
    [C: Chain, R, F: Fn(C::Item) -> Option<R>] FilterMap<C, F>: C::Source => R, filters: true,
        |self, index, item| (self.1)(self.0.apply(index, item)?);
    [C: Indexed] Enumerate<C>: C::Source => (usize, C::Item), filters: false,
        |self, index, item| Some((index, self.0.apply(index, item)?));
    [A: Indexed, B: Indexed] Zip<A, B>: (A::Source, B::Source) => (A::Item, B::Item), filters: false,
        |self, index, (a, b)| Some((self.0.apply(index, a)?, self.1.apply(index, b)?));
}

impl<S: Source> Indexed for Start<S> {}
impl<C: Indexed, R, F: Fn(C::Item) -> R> Indexed for Map<C, F> {}
impl<'a, T: Copy + 'a, C: Indexed<Item = &'a T>> Indexed for Copied<C> {}
impl<C: Indexed> Indexed for Enumerate<C> {}
impl<A: Indexed, B: Indexed> Indexed for Zip<A, B> {}

macro_rules! detach {
    ($(
        [$($generics:tt)*] $chain:ty: $type:ty,
        |$item:pat_param| $detach:expr, |$value:pat_param, $lender:pat_param| $lend:expr;
    )*) => {$(
        impl<$($generics)*> Detach for $chain {
            type Value = $type;

            #[inline(always)]
            fn detach($item: Self::Item) -> $type {
                $detach
            }

            #[inline(always)]
            fn lend($value: &$type, $lender: Lender) -> Self::Item {
                $lend
            }
        }
    )*};
}
detach! {
    ['a, T: DeviceCopy] Start<Elements<'a, T>>: T, |item| *item, |value, lender| lender.lend(value);
    [I: Integer] Start<Range<I>>: I, |item| item, |value, _| *value;
    [const D: usize] Start<Indices<D>>: [usize; D], |item| item, |value, _| *value;
    [C: Chain, R: DeviceCopy, F: Fn(C::Item) -> R] Map<C, F>: R, |item| item, |value, _| *value;
    ['a, T: DeviceCopy, C: Chain<Item = &'a T>] Copied<C>: T, |item| item, |value, _| *value;
    [C: Chain, R: DeviceCopy, F: Fn(C::Item) -> Option<R>] FilterMap<C, F>: R, |item| item, |value, _| *value;
    [C: Detach, F: Fn(&C::Item) -> bool] Filter<C, F>: C::Value,
        |item| C::detach(item), |value, lender| C::lend(value, lender);
    [C: Detach + Indexed] Enumerate<C>: (usize, C::Value),
        |(index, item)| (index, C::detach(item)), |(index, value), lender| (*index, C::lend(value, lender));
    [A: Detach + Indexed, B: Detach + Indexed] Zip<A, B>: (A::Value, B::Value),
        |(a, b)| (A::detach(a), B::detach(b)), |(a, b), lender| (A::lend(a, lender), B::lend(b, lender));
}
