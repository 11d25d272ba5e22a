//! Finds the least or the greatest item.

use std::cmp::Ordering;
use std::marker::PhantomData;

use warpsmith_algorithms::Monoid;

use super::reduce::Fold;
use crate::par::Detach;

/// Makes a reference to a copy of an element stand in for the reference to the element.
#[derive(Clone, Copy, Debug)]
pub struct Lender(());

impl Lender {
    #[inline(always)]
    pub(crate) fn lend<'a, T>(self, copy: &T) -> &'a T {
        // SAFETY: only `combine` has a lender, and the items that it makes end with its comparison.
        unsafe { &*std::ptr::from_ref(copy) }
    }
}

/// Of the items of the chain `C`, the first with the least key, or the last with the greatest. `compare` takes
/// the keys, or else the items themselves.
pub(crate) struct Extreme<C, K, F, const IS_GREATEST: bool> {
    key: K,
    compare: F,
    chain: PhantomData<fn(C)>,
}

impl<C, K, F, const IS_GREATEST: bool> Extreme<C, K, F, IS_GREATEST> {
    pub(crate) fn new<Key>(key: K, compare: F) -> Self
    where
        C: Detach,
        K: Fn(&C::Item) -> Key,
        F: Fn(&(Key, C::Item), &(Key, C::Item)) -> Ordering,
    {
        Self { key, compare, chain: PhantomData }
    }

    #[inline(always)]
    fn takes_later(order: Ordering) -> bool {
        order.is_gt() != IS_GREATEST
    }
}

impl<C: Detach, Key, K, F, const IS_GREATEST: bool> Monoid for Extreme<C, K, F, IS_GREATEST>
where
    K: Fn(&C::Item) -> Key,
    F: Fn(&(Key, C::Item), &(Key, C::Item)) -> Ordering,
{
    type Value = Option<C::Value>;

    #[inline(always)]
    fn identity(&self) -> Self::Value {
        None
    }

    #[inline(always)]
    fn combine(&self, earlier: Self::Value, later: Self::Value) -> Self::Value {
        let (Some(a), Some(b)) = (earlier, later) else { return earlier.or(later) };
        let keyed = |item| ((self.key)(&item), item);
        let order =
            (self.compare)(&keyed(C::lend(&a, Lender(()))), &keyed(C::lend(&b, Lender(()))));
        Some(if Self::takes_later(order) { b } else { a })
    }
}

impl<C: Detach, Key, K, F, const IS_GREATEST: bool> Fold<C::Item> for Extreme<C, K, F, IS_GREATEST>
where
    K: Fn(&C::Item) -> Key,
    F: Fn(&(Key, C::Item), &(Key, C::Item)) -> Ordering,
{
    type Output = Option<C::Value>;

    #[inline(always)]
    fn of_one(&self, _: usize, item: C::Item) -> Self::Value {
        // If the key panics, it is here, where the element is known. Otherwise the optimiser drops the call.
        _ = (self.key)(&item);
        Some(C::detach(item))
    }

    #[inline(always)]
    fn finish(&self, total: Self::Value) -> Self::Output {
        total
    }
}
