//! Exclusive views in one dimension.

use core::marker::PhantomData;

use super::Claim;
use super::steps::Steps;
use crate::abi::{Optional, Part, param};
use crate::group::Layout;
use crate::{Group, Thread};

/// A buffer in which element `i` belongs to group `i % groups`: by default, to a thread.
///
/// ```
/// use warpsmith_device::{Block, Disjoint, block, kernel, thread};
///
/// /// One sum for each run of 256 values.
/// #[kernel(block = 256)]
/// pub fn partial_sums(values: &[u32], sums: Disjoint<u32, Block>) {
///     for (i, sum) in sums {
///         let value = values.get(i * 256 + thread::rank() as usize).copied().unwrap_or(0);
///         sum.set(block::reduce(value, u32::wrapping_add));
///     }
/// }
/// ```
#[derive(Debug)]
pub struct Disjoint<'a, T, G = Thread> {
    start: *mut T,
    len: usize,
    claim: Claim<'a, T, G>,
}

param!(
    impl[T: Copy, G: Group] () => Disjoint<'k, T, G>,
    Disjoint of T,
    &[Part::exclusive::<T>(), Part::USIZE],
    |args| Disjoint { start: args.pointer(), len: args.value(), claim: PhantomData }
);

// SAFETY: its count is its length.
unsafe impl<T, G> Optional for Disjoint<'_, T, G> {}

impl<T, G: Group> Disjoint<'_, T, G> {
    /// The length of the whole buffer.
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether the whole buffer is empty.
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Visits this group's elements without using up the view.
    #[inline(always)]
    pub fn iter_mut(&mut self) -> Iter<'_, T, G> {
        Disjoint { ..*self }.into_iter()
    }
}

impl<'a, T, G: Group> IntoIterator for Disjoint<'a, T, G> {
    type Item = (usize, G::One<'a, T>);
    type IntoIter = Iter<'a, T, G>;

    #[inline(always)]
    fn into_iter(self) -> Iter<'a, T, G> {
        // SAFETY: groups have different numbers below their count.
        unsafe { Iter::new(self.start, 1, Steps::covering(G::place(), self.len)) }
    }
}

/// Every n-th element of a buffer, such as a matrix's column, shared out as by [`Disjoint`].
#[derive(Debug)]
pub struct DisjointStrided<'a, T> {
    start: *mut T,
    len: usize,
    stride: usize,
    claim: Claim<'a, T>,
}

param!(
    impl[T: Copy] () => DisjointStrided<'k, T>,
    DisjointStrided of T,
    &[Part::exclusive::<T>(), Part::USIZE, Part::USIZE],
    |args| DisjointStrided { start: args.pointer(), len: args.value(), stride: args.value(), claim: PhantomData }
);

impl<T> DisjointStrided<'_, T> {
    /// The number of elements in the whole view.
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether the whole view is empty.
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Visits this thread's elements without using up the view.
    #[inline(always)]
    pub fn iter_mut(&mut self) -> Iter<'_, T> {
        DisjointStrided { ..*self }.into_iter()
    }
}

impl<'a, T> IntoIterator for DisjointStrided<'a, T> {
    type Item = (usize, &'a mut T);
    type IntoIter = Iter<'a, T>;

    #[inline(always)]
    fn into_iter(self) -> Iter<'a, T> {
        // SAFETY: threads have different numbers below their count, and the stride is not 0.
        unsafe { Iter::new(self.start, self.stride, Steps::covering(Thread::place(), self.len)) }
    }
}

/// The elements of a 1-D view that belong to this thread's group, each with its index.
#[derive(Debug)]
pub struct Iter<'a, T, G = Thread> {
    start: *mut T,
    stride: usize,
    steps: Steps,
    claim: Claim<'a, T, G>,
}

impl<T, G> Iter<'_, T, G> {
    /// # Safety
    /// The elements that `steps` selects must belong to the group.
    #[inline(always)]
    pub(super) unsafe fn new(start: *mut T, stride: usize, steps: Steps) -> Self {
        Self { start, stride, steps, claim: PhantomData }
    }
}

impl<'a, T, G: Group> Iterator for Iter<'a, T, G> {
    type Item = (usize, G::One<'a, T>);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let index = self.steps.next()?;
        // SAFETY: the index is in bounds, belongs to this group and does not come again.
        Some((index, unsafe { G::one(super::offset(self.start, index * self.stride)) }))
    }
}
