//! How each reduction combines its items.

use std::iter::{self, Sum};
use std::marker::PhantomData;

use warpsmith_algorithms::{Count, Monoid};
use warpsmith_device::DeviceCopy;

use crate::par_engine::{Fold, Search};

/// The user's identity and operator.
pub(super) struct Operator<I, F>(pub(super) I, pub(super) F);

impl<T: DeviceCopy, I: Fn() -> T, F: Fn(T, T) -> T> Monoid for Operator<I, F> {
    type Value = T;

    #[inline(always)]
    fn identity(&self) -> T {
        (self.0)()
    }

    #[inline(always)]
    fn combine(&self, earlier: T, later: T) -> T {
        (self.1)(earlier, later)
    }
}

impl<T: DeviceCopy, I: Fn() -> T, F: Fn(T, T) -> T> Fold<T> for Operator<I, F> {
    type Output = T;

    #[inline(always)]
    fn of_one(&self, _: usize, item: T) -> T {
        item
    }

    #[inline(always)]
    fn finish(&self, total: T) -> T {
        total
    }
}

/// Adds through the trait `Sum`.
pub(super) struct Adding<S>(pub(super) PhantomData<S>);

impl<S: DeviceCopy + Sum> Monoid for Adding<S> {
    type Value = S;
    const COMMUTATIVE: bool = true;

    #[inline(always)]
    fn identity(&self) -> S {
        iter::empty::<S>().sum()
    }

    #[inline(always)]
    fn combine(&self, earlier: S, later: S) -> S {
        iter::once(earlier).chain(iter::once(later)).sum()
    }
}

impl<I, S: DeviceCopy + Sum + Sum<I>> Fold<I> for Adding<S> {
    type Output = S;

    #[inline(always)]
    fn of_one(&self, _: usize, item: I) -> S {
        iter::once(item).sum()
    }

    #[cfg(feature = "emulator")]
    #[inline(always)]
    fn of_run(&self, values: impl Iterator<Item = S>) -> S {
        values.sum()
    }

    #[inline(always)]
    fn finish(&self, total: S) -> S {
        total
    }
}

impl<I> Fold<I> for Count {
    type Output = usize;

    #[inline(always)]
    fn of_one(&self, _: usize, _: I) -> usize {
        1
    }

    #[inline(always)]
    fn finish(&self, total: usize) -> usize {
        total
    }
}

/// Finds the least index of an item that is true, or any such index, and gives it to a function.
pub(super) struct Finding<F, const IS_FIRST: bool>(pub(super) F);

/// The index that stands for none. No input is long enough to have it.
const NOWHERE: usize = usize::MAX;

impl<F, const IS_FIRST: bool> Monoid for Finding<F, IS_FIRST> {
    type Value = usize;
    const COMMUTATIVE: bool = true;

    #[inline(always)]
    fn identity(&self) -> usize {
        NOWHERE
    }

    #[inline(always)]
    fn combine(&self, earlier: usize, later: usize) -> usize {
        earlier.min(later)
    }
}

impl<R: DeviceCopy, F: Fn(Option<usize>) -> R, const IS_FIRST: bool> Fold<bool>
    for Finding<F, IS_FIRST>
{
    type Output = R;
    const SEARCH: Search = if IS_FIRST { Search::First } else { Search::Any };

    #[inline(always)]
    fn of_one(&self, index: usize, is_wanted: bool) -> usize {
        if is_wanted { index } else { NOWHERE }
    }

    #[inline(always)]
    fn has_found(&self, &index: &usize) -> bool {
        index != NOWHERE
    }

    #[inline(always)]
    fn finish(&self, index: usize) -> R {
        (self.0)(self.has_found(&index).then_some(index))
    }
}
