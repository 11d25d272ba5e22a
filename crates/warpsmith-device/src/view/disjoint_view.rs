//! Exclusive views in two and three dimensions, an element at a time.

use core::marker::PhantomData;

use bytemuck::Pod;

use super::Claim;
use super::array::Strided;
use super::steps::Lattice;
use crate::abi::{Part, param};
use crate::group::Layout;
use crate::{Thread, grid, thread};

/// An array in 2 or 3 dimensions, over which the grid is laid, and repeated until it covers it.
///
/// Element `[z, y, x]` belongs to the thread at that [`thread::global_index`]. In two dimensions,
/// the layers of a 3-D launch follow each other along `y`.
#[derive(Debug)]
pub struct DisjointView<'a, T, const D: usize> {
    layout: Strided<T, D>,
    /// This thread's first index, and its step on each axis.
    place: ([usize; D], [usize; D]),
    claim: Claim<'a, T>,
}

param!(
    impl[T: Pod] () => DisjointView<'k, T, 2>,
    DisjointView(2) of T,
    [Part::exclusive::<T>(), Part::USIZE, Part::USIZE, Part::USIZE],
    |args| DisjointView { layout: Strided::<T, 2>::from_args(args), place: Thread::place_2d(), claim: PhantomData }
);
param!(
    impl[T: Pod] () => DisjointView<'k, T, 3>,
    DisjointView(3) of T,
    [Part::exclusive::<T>(), Part::USIZE, Part::USIZE, Part::USIZE, Part::USIZE, Part::USIZE],
    |args| {
        let (index, extent) = (thread::global_index(), grid::extent());
        let place = ([index.z, index.y, index.x], [extent.z, extent.y, extent.x]);
        DisjointView { layout: Strided::<T, 3>::from_args(args), place, claim: PhantomData }
    }
);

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
        let lattice = Lattice::covering(self.place, self.layout.shape);
        ViewIter { layout: self.layout, lattice, claim: PhantomData }
    }
}

/// This thread's elements of a [`DisjointView`], each with its index.
#[derive(Debug)]
pub struct ViewIter<'a, T, const D: usize> {
    layout: Strided<T, D>,
    lattice: Lattice<D>,
    claim: Claim<'a, T>,
}

impl<'a, T, const D: usize> Iterator for ViewIter<'a, T, D> {
    type Item = ([usize; D], &'a mut T);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let index = self.lattice.next()?;
        // SAFETY: the index is inside, is this thread's and does not come again, and the host has
        // checked that no other index names the same element.
        Some((index, unsafe { &mut *self.layout.at(index) }))
    }
}
