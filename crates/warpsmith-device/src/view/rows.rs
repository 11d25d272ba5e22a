//! An exclusive view of a matrix, a row at a time.

use core::marker::PhantomData;

use super::Claim;
use super::array::Strided;
use super::steps::Steps;
use crate::abi::param;
use crate::{Group, Thread};

/// A matrix in which row `i` belongs to group `i % groups`.
///
/// ```
/// use warpsmith_device::{DisjointRows, Warp, kernel, warp};
///
/// /// Scales each row so that it adds up to 1, with a warp for each row.
/// #[kernel]
/// pub fn normalise(rows: DisjointRows<f32, Warp>) {
///     for (_, mut row) in rows {
///         let sum = warp::reduce(row.iter_mut().map(|(_, x)| *x).sum::<f32>(), |a, b| a + b);
///         for (_, x) in row {
///             *x /= sum;
///         }
///     }
/// }
/// ```
#[derive(Debug)]
pub struct DisjointRows<'a, T, G = Thread> {
    layout: Strided<T, 2>,
    claim: Claim<'a, T, G>,
}

param!(
    impl[T: Copy, G: Group] () => DisjointRows<'k, T, G>,
    DisjointView(2) of T,
    Strided::<T, 2>::EXCLUSIVE,
    |args| DisjointRows { layout: Strided::from_args(args), claim: PhantomData }
);

impl<T, G: Group> DisjointRows<'_, T, G> {
    /// The numbers of rows and columns.
    #[inline(always)]
    pub fn shape(&self) -> [usize; 2] {
        self.layout.shape
    }

    /// Visits this group's rows without using up the view.
    #[inline(always)]
    pub fn iter_mut(&mut self) -> RowsIter<'_, T, G> {
        DisjointRows { ..*self }.into_iter()
    }
}

impl<'a, T, G: Group> IntoIterator for DisjointRows<'a, T, G> {
    type Item = (usize, G::Run<'a, T>);
    type IntoIter = RowsIter<'a, T, G>;

    #[inline(always)]
    fn into_iter(self) -> Self::IntoIter {
        RowsIter { steps: Steps::covering(G::place(), self.layout.shape[0]), rows: self }
    }
}

/// This group's rows, each with its index.
#[derive(Debug)]
pub struct RowsIter<'a, T, G> {
    rows: DisjointRows<'a, T, G>,
    steps: Steps,
}

impl<'a, T, G: Group> Iterator for RowsIter<'a, T, G> {
    type Item = (usize, G::Run<'a, T>);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let (row, layout) = (self.steps.next()?, &self.rows.layout);
        // SAFETY: the row exists, is this group's and does not come again, and rows do not overlap.
        Some((row, unsafe { G::run(layout.row(row), layout.shape[1]) }))
    }
}
