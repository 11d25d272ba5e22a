//! What a warp, block or grid owns, as one of its threads sees it.

use core::marker::PhantomData;

use super::{Claim, Iter, Steps};
use crate::abi::{Part, param};
use crate::{Grid, Group, sys};

/// One element that a group owns. Only the group's first thread can reach it.
///
/// As a kernel parameter it is a single result: the host passes a buffer of one element.
#[derive(Debug)]
pub struct Slot<'a, T, G = Grid> {
    // Every thread of the group has this pointer, with no `Option` or flag to say who may use it. A
    // niche that depended on the thread would make loops over `Option<Slot>` look divergent.
    element: *mut T,
    claim: Claim<'a, T, G>,
}

impl<T, G: Group> Slot<'_, T, G> {
    /// # Safety
    /// The element must belong to this thread's group, and each thread may ask only once.
    #[inline(always)]
    pub(crate) unsafe fn new(element: *mut T) -> Self {
        Self { element, claim: PhantomData }
    }

    /// The element in the group's first thread, and `None` in the others.
    #[inline(always)]
    pub fn get_mut(&mut self) -> Option<&mut T> {
        // SAFETY: one thread of the owning group has rank 0.
        (G::member().0 == 0).then(|| unsafe { &mut *self.element })
    }

    /// Stores a `value` that is the same in all threads of the group, such as the result of a reduction.
    ///
    /// Only the first thread's is kept, so the compiler warns if they may differ. To keep that one on
    /// purpose, use [`get_mut`](Self::get_mut).
    #[inline(always)]
    pub fn set(mut self, value: T) {
        self.element = sys::slot_of(self.element.cast(), G::LEVEL).cast();
        if let Some(element) = self.get_mut() {
            *element = value;
        }
    }
}

param!(impl[T: Copy] () => Slot<'k, T>, Slot of T, &[Part::exclusive::<T>()], |args| Slot::new(args.pointer()));

/// A run of elements that a group owns. Element `i` belongs to its thread `i % size`.
#[derive(Debug)]
pub struct Share<'a, T, G> {
    start: *mut T,
    len: usize,
    claim: Claim<'a, T, G>,
}

impl<T, G: Group> Share<'_, T, G> {
    /// # Safety
    /// The run must belong to this thread's group, and each thread may ask only once.
    #[inline(always)]
    pub(crate) unsafe fn new(start: *mut T, len: usize) -> Self {
        Self { start, len, claim: PhantomData }
    }

    /// The length of the whole run.
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether the whole run is empty.
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Whether element `index` would belong to this thread.
    #[inline(always)]
    pub fn owns(&self, index: usize) -> bool {
        let (rank, size) = G::member();
        index == rank || index % size == rank
    }

    /// Element `index`, or `None` past the run's end.
    ///
    /// # Panics
    /// If this thread does not [own](Self::owns) that index.
    #[inline(always)]
    #[track_caller]
    pub fn element(&mut self, index: usize) -> Option<&mut T> {
        let size = G::member().1;
        assert!(
            self.owns(index),
            "element {index} belongs to thread {} of the group",
            index % size
        );
        // SAFETY: the element is in bounds, and no other thread has this rank.
        (index < self.len).then(|| unsafe { &mut *super::offset(self.start, index) })
    }

    /// Element `index`, if it exists and belongs to this thread.
    #[deprecated = "its `None` may also mean that another thread owns the element; use `element`, which panics then, or ask `owns` first"]
    #[inline(always)]
    pub fn get_mut(&mut self, index: usize) -> Option<&mut T> {
        if self.owns(index) { self.element(index) } else { None }
    }

    /// Stores `value` in the element whose index is this thread's rank in the group.
    ///
    /// # Panics
    /// If the run is shorter than that.
    #[inline(always)]
    #[track_caller]
    pub fn set(mut self, value: T) {
        let (index, len) = (G::member().0, self.len);
        match self.element(index) {
            Some(element) => *element = value,
            None => panic!("index out of bounds: the len is {len} but the index is {index}"),
        }
    }

    /// Visits this thread's elements without using up the run.
    #[inline(always)]
    pub fn iter_mut(&mut self) -> Iter<'_, T> {
        Share::<T, G> { ..*self }.into_iter()
    }
}

impl<'a, T, G: Group> IntoIterator for Share<'a, T, G> {
    type Item = (usize, &'a mut T);
    type IntoIter = Iter<'a, T>;

    #[inline(always)]
    fn into_iter(self) -> Iter<'a, T> {
        // SAFETY: the group's threads have different ranks below its size.
        unsafe { Iter::new(self.start, 1, Steps::new(G::member(), self.len)) }
    }
}
