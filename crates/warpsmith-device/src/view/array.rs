//! Read-only views in two and three dimensions, and the addressing that exclusive views share.

use core::marker::PhantomData;
use core::ops::Index;

use bytemuck::Pod;

use super::steps::for_axes;
use crate::abi::{Args, Part, param};

/// A strided block of elements that the host has checked to be in bounds.
#[derive(Debug)]
pub(super) struct Strided<T, const D: usize> {
    start: *mut T,
    pub(super) shape: [usize; D],
    strides: [usize; D],
}

impl<T, const D: usize> Clone for Strided<T, D> {
    #[inline(always)]
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, const D: usize> Copy for Strided<T, D> {}

impl<T> Strided<T, 2> {
    /// # Safety
    /// The next parts must be a view of rank 2.
    #[inline(always)]
    pub(super) unsafe fn from_args(args: &Args) -> Self {
        // SAFETY: the caller's promise.
        unsafe {
            Self {
                start: args.pointer(),
                shape: [args.value(), args.value()],
                strides: [args.value(), 1],
            }
        }
    }
}

impl<T> Strided<T, 3> {
    /// # Safety
    /// The next parts must be a view of rank 3.
    #[inline(always)]
    pub(super) unsafe fn from_args(args: &Args) -> Self {
        // SAFETY: the caller's promise.
        unsafe {
            let (start, shape) = (args.pointer(), [args.value(), args.value(), args.value()]);
            Self { start, shape, strides: [args.value(), args.value(), 1] }
        }
    }
}

impl<T, const D: usize> Strided<T, D> {
    #[inline(always)]
    pub(super) fn contains(&self, index: [usize; D]) -> bool {
        let mut inside = true;
        for_axes::<D>(|axis| inside &= index[axis] < self.shape[axis]);
        inside
    }

    /// # Safety
    /// The view must contain `index`.
    #[inline(always)]
    pub(super) unsafe fn at(&self, index: [usize; D]) -> *mut T {
        let mut sum = 0_usize;
        // SAFETY: the host has checked that every index is inside the buffer.
        unsafe {
            for_axes::<D>(|axis| {
                sum = sum.unchecked_add(index[axis].unchecked_mul(self.strides[axis]));
            });
            super::offset(self.start, sum)
        }
    }
}

impl<T> Strided<T, 2> {
    /// The start of a row, which may be empty.
    ///
    /// # Safety
    /// The view must have that row.
    #[inline(always)]
    pub(super) unsafe fn row(&self, row: usize) -> *mut T {
        // An empty view's strides are not checked, so its rows all start at its start.
        // SAFETY: the element exists.
        if self.shape[1] == 0 { self.start } else { unsafe { self.at([row, 0]) } }
    }
}

/// A read-only array in 2 or 3 dimensions, indexed as `view[[row, column]]`.
#[derive(Clone, Copy, Debug)]
pub struct View<'a, T, const D: usize> {
    layout: Strided<T, D>,
    borrow: PhantomData<&'a T>,
}

/// A read-only array in 2 dimensions.
pub type Matrix<'a, T> = View<'a, T, 2>;

param!(
    impl[T: Pod] () => View<'k, T, 2>,
    View(2) of T,
    [Part::read_only::<T>(), Part::USIZE, Part::USIZE, Part::USIZE],
    |args| View { layout: Strided::<T, 2>::from_args(args), borrow: PhantomData }
);
param!(
    impl[T: Pod] () => View<'k, T, 3>,
    View(3) of T,
    [Part::read_only::<T>(), Part::USIZE, Part::USIZE, Part::USIZE, Part::USIZE, Part::USIZE],
    |args| View { layout: Strided::<T, 3>::from_args(args), borrow: PhantomData }
);

impl<'a, T, const D: usize> View<'a, T, D> {
    /// The extent of each axis.
    #[inline(always)]
    pub fn shape(&self) -> [usize; D] {
        self.layout.shape
    }

    /// The element at `index`, or `None` outside the view.
    #[inline(always)]
    pub fn get(&self, index: [usize; D]) -> Option<&'a T> {
        // SAFETY: the index is inside, and nothing writes the view during the launch.
        self.layout.contains(index).then(|| unsafe { &*self.layout.at(index) })
    }
}

#[inline(always)]
#[track_caller]
fn check(axis: usize, index: usize, len: usize) {
    assert!(
        index < len,
        "index out of bounds: the len of axis {axis} is {len} but the index is {index}"
    );
}

impl<T, const D: usize> Index<[usize; D]> for View<'_, T, D> {
    type Output = T;

    #[inline(always)]
    #[track_caller]
    fn index(&self, index: [usize; D]) -> &T {
        // The panic is not in a closure, which would hide the caller's location.
        let shape = self.layout.shape;
        check(0, index[0], shape[0]);
        check(1, index[1], shape[1]);
        if const { D > 2 } {
            check(D - 1, index[D - 1], shape[D - 1]);
        }
        // SAFETY: the index is inside, and nothing writes the view during the launch.
        unsafe { &*self.layout.at(index) }
    }
}

impl<'a, T> Matrix<'a, T> {
    /// One row.
    ///
    /// # Panics
    /// If there is no such row.
    #[inline(always)]
    #[track_caller]
    pub fn row(&self, row: usize) -> &'a [T] {
        check(0, row, self.layout.shape[0]);
        // SAFETY: the row exists, and its elements are adjacent.
        unsafe { core::slice::from_raw_parts(self.layout.row(row), self.layout.shape[1]) }
    }

    /// The elements of one column, from the top, with no further bounds checks.
    ///
    /// # Panics
    /// If there is no such column.
    #[inline(always)]
    #[track_caller]
    pub fn column(
        &self,
        column: usize,
    ) -> impl ExactSizeIterator<Item = &'a T> + Clone + use<'a, T> {
        let layout = self.layout;
        check(1, column, layout.shape[1]);
        // SAFETY: both indices are inside.
        (0..layout.shape[0]).map(move |row| unsafe { &*layout.at([row, column]) })
    }

    /// The rows, from the top.
    #[inline(always)]
    pub fn rows(&self) -> impl ExactSizeIterator<Item = &'a [T]> + Clone + use<'a, T> {
        let layout = self.layout;
        (0..layout.shape[0]).map(move |row| View { layout, borrow: PhantomData }.row(row))
    }
}
