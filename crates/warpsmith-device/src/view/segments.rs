//! Views of a buffer cut into runs by a table of offsets, such as a sparse matrix's rows.

use core::marker::PhantomData;

use super::Claim;
use super::steps::Steps;
use crate::abi::{Args, Part, param};
use crate::{Group, Thread};

/// A buffer and `count + 1` offsets into it, which the host has checked to ascend within it.
#[derive(Clone, Copy, Debug)]
struct Table<T> {
    start: *mut T,
    offsets: *const usize,
    count: usize,
}

impl<T> Table<T> {
    /// # Safety
    /// The next parts must be segments.
    #[inline(always)]
    unsafe fn from_args(args: &Args) -> Self {
        // SAFETY: the caller's promise.
        unsafe { Self { start: args.pointer(), offsets: args.pointer(), count: args.value() } }
    }

    /// # Safety
    /// `index` must be below `count`.
    #[inline(always)]
    unsafe fn segment(&self, index: usize) -> (*mut T, usize) {
        // SAFETY: both offsets exist, ascend and are within the buffer.
        unsafe {
            let (from, to) = (*self.offsets.add(index), *self.offsets.add(index + 1));
            (super::offset(self.start, from), to - from)
        }
    }
}

/// A read-only buffer in segments of any lengths.
#[derive(Clone, Copy, Debug)]
#[doc(alias = "CSR")]
pub struct Segments<'a, T> {
    table: Table<T>,
    borrow: PhantomData<&'a T>,
}

param!(
    impl[T: Copy] () => Segments<'k, T>,
    Segments of T,
    &[Part::read_only::<T>(), Part::read_only::<usize>(), Part::USIZE],
    |args| Segments { table: Table::from_args(args), borrow: PhantomData }
);

impl<'a, T> Segments<'a, T> {
    /// The number of segments.
    #[inline(always)]
    pub fn count(&self) -> usize {
        self.table.count
    }

    /// One segment.
    ///
    /// # Panics
    /// If there is no such segment.
    #[inline(always)]
    #[track_caller]
    pub fn segment(&self, index: usize) -> &'a [T] {
        let count = self.table.count;
        assert!(
            index < count,
            "index out of bounds: there are {count} segments but the index is {index}"
        );
        // SAFETY: the segment exists, and nothing writes it during the launch.
        unsafe {
            let (start, len) = self.table.segment(index);
            core::slice::from_raw_parts(start, len)
        }
    }
}

/// A buffer in segments of any lengths, in which segment `i` belongs to group `i % groups`.
#[derive(Debug)]
pub struct DisjointSegments<'a, T, G = Thread> {
    table: Table<T>,
    claim: Claim<'a, T, G>,
}

param!(
    impl[T: Copy, G: Group] () => DisjointSegments<'k, T, G>,
    DisjointSegments of T,
    &[Part::exclusive::<T>(), Part::read_only::<usize>(), Part::USIZE],
    |args| DisjointSegments { table: Table::from_args(args), claim: PhantomData }
);

impl<T, G: Group> DisjointSegments<'_, T, G> {
    /// The number of segments in the whole view.
    #[inline(always)]
    pub fn count(&self) -> usize {
        self.table.count
    }

    /// Visits this group's segments without using up the view.
    #[inline(always)]
    pub fn iter_mut(&mut self) -> SegmentsIter<'_, T, G> {
        DisjointSegments { table: Table { ..self.table }, claim: PhantomData }.into_iter()
    }
}

impl<'a, T, G: Group> IntoIterator for DisjointSegments<'a, T, G> {
    type Item = (usize, G::Run<'a, T>);
    type IntoIter = SegmentsIter<'a, T, G>;

    #[inline(always)]
    fn into_iter(self) -> Self::IntoIter {
        SegmentsIter { steps: Steps::covering(G::place(), self.table.count), segments: self }
    }
}

/// This group's segments, each with its index.
#[derive(Debug)]
pub struct SegmentsIter<'a, T, G> {
    segments: DisjointSegments<'a, T, G>,
    steps: Steps,
}

impl<'a, T, G: Group> Iterator for SegmentsIter<'a, T, G> {
    type Item = (usize, G::Run<'a, T>);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let index = self.steps.next()?;
        // SAFETY: the segment exists, is this group's and does not come again, and ascending
        // offsets keep segments apart.
        unsafe {
            let (start, len) = self.segments.table.segment(index);
            Some((index, G::run(start, len)))
        }
    }
}
