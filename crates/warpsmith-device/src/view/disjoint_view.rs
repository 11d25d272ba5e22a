//! Exclusive views in any number of dimensions, an element at a time.

use core::marker::PhantomData;

use super::Claim;
use super::array::Strided;
use super::steps::{Lattice, for_axes};
use crate::abi::{Optional, param};
use crate::group::Layout;
use crate::{Thread, grid, thread};

/// An array in `D` dimensions, over which the grid is laid, and repeated until it covers it.
///
/// Element `[z, y, x]` belongs to the thread at that [`thread::global_index`]. In two dimensions,
/// the layers of a 3-D launch follow each other along `y`. In more than three, `z` counts through all the
/// outer axes: cover a shape `[a, b, rows, columns]` with `(columns, rows, a * b)`.
#[derive(Debug)]
pub struct DisjointView<'a, T, const D: usize> {
    layout: Strided<T, D>,
    claim: Claim<'a, T>,
}

param!(
    impl[T: Copy, const D: usize] () => DisjointView<'k, T, D>,
    DisjointView(D) of T,
    Strided::<T, D>::EXCLUSIVE,
    |args| DisjointView { layout: Strided::from_args(args), claim: PhantomData }
);

// SAFETY: its counts are its extents and strides.
unsafe impl<T, const D: usize> Optional for DisjointView<'_, T, D> {}

impl<T, const D: usize> DisjointView<'_, T, D> {
    /// The extent of each axis of the whole view.
    #[inline(always)]
    pub fn shape(&self) -> [usize; D] {
        self.layout.shape
    }

    /// Visits this thread's elements without using up the view.
    #[inline(always)]
    pub fn iter_mut(&mut self) -> ViewIter<'_, T, D> {
        DisjointView { ..*self }.into_iter()
    }
}

impl<'a, T, const D: usize> IntoIterator for DisjointView<'a, T, D> {
    type Item = ([usize; D], &'a mut T);
    type IntoIter = ViewIter<'a, T, D>;

    #[inline(always)]
    fn into_iter(self) -> Self::IntoIter {
        ViewIter {
            layout: self.layout,
            indices: Indices::new(self.layout.shape),
            claim: PhantomData,
        }
    }
}

/// This thread's elements of a [`DisjointView`], each with its index.
#[derive(Debug)]
pub struct ViewIter<'a, T, const D: usize> {
    layout: Strided<T, D>,
    indices: Indices<D>,
    claim: Claim<'a, T>,
}

impl<'a, T, const D: usize> Iterator for ViewIter<'a, T, D> {
    type Item = ([usize; D], &'a mut T);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let index = self.indices.next()?;
        // SAFETY: the index is inside, is this thread's and does not come again, and the host has
        // checked that no other index names the same element.
        Some((index, unsafe { &mut *self.layout.at(index) }))
    }
}

/// The indices of a shape that belong to this thread.
#[derive(Debug)]
pub(super) struct Indices<const D: usize> {
    /// In more than three dimensions, the third axis from the end stands for all those before it too.
    lattice: Lattice<D>,
    shape: [usize; D],
}

impl<const D: usize> Indices<D> {
    /// The axis that the launch's `z` is spread over.
    const LAYERS: usize = D.saturating_sub(3);

    /// The product of the `shape` must be at most 2^63, as that of a view is.
    #[inline(always)]
    pub(super) fn new(shape: [usize; D]) -> Self {
        let (first, step) = match const { D } {
            1 => {
                let (first, step) = Thread::place();
                ([0, 0, first], [1, 1, step])
            }
            2 => {
                let ([y, x], [rows, columns]) = Thread::place_2d();
                ([0, y, x], [1, rows, columns])
            }
            _ => {
                let (index, extent) = (thread::global_index(), grid::extent());
                ([index.z, index.y, index.x], [extent.z, extent.y, extent.x])
            }
        };
        let (mut place, mut merged) = (([0; D], [1; D]), shape);
        for_axes!(D, |axis| match (axis + 3).checked_sub(D) {
            Some(inner) => (place.0[axis], place.1[axis]) = (first[inner], step[inner]),
            None => (merged[Self::LAYERS], merged[axis]) = (merged[Self::LAYERS] * shape[axis], 1),
        });
        Self { lattice: Lattice::covering(place, merged), shape }
    }

    #[inline(always)]
    pub(super) fn next(&mut self) -> Option<[usize; D]> {
        let mut index = self.lattice.next()?;
        for_axes!(D, |step| if step < Self::LAYERS {
            let axis = Self::LAYERS - step;
            // SAFETY: an empty shape has no index.
            unsafe { core::hint::assert_unchecked(self.shape[axis] != 0) };
            (index[axis - 1], index[axis]) =
                (index[axis] / self.shape[axis], index[axis] % self.shape[axis]);
        });
        Some(index)
    }
}
