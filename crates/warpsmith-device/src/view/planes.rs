//! An exclusive view of several planes, with the same element of each at a time.

use core::marker::PhantomData;

use super::Claim;
use super::array::Strided;
use super::disjoint_view::Indices;
use crate::abi::param;

/// `N` arrays of one shape, such as the colours of an image or the coordinates of particles. The thread that
/// owns an index has the element at that index in each of them.
///
/// A plane has `D` dimensions, from 1 to 3, and is shared out as a [`Disjoint`](super::Disjoint) or a
/// [`DisjointView`](super::DisjointView) is. The host passes a view whose outermost extent is `N`.
///
/// ```
/// use warpsmith_device::{DisjointPlanes, kernel};
///
/// /// The host passes `image.view_mut([3, rows, columns])`.
/// #[kernel]
/// pub fn make_grey(image: DisjointPlanes<f32, 3, 2>) {
///     for ([_row, _column], [red, green, blue]) in image {
///         let grey = (*red + *green + *blue) / 3.0;
///         (*red, *green, *blue) = (grey, grey, grey);
///     }
/// }
/// ```
#[derive(Debug)]
#[doc(alias = "SoA")]
pub struct DisjointPlanes<'a, T, const N: usize, const D: usize = 1> {
    first: Strided<T, D>,
    /// The distance from one plane to the next.
    stride: usize,
    claim: Claim<'a, T>,
}

impl<T, const N: usize, const D: usize> DisjointPlanes<'_, T, N, D> {
    /// The extent of each axis of a plane.
    #[inline(always)]
    pub fn shape(&self) -> [usize; D] {
        self.first.shape
    }

    /// Visits this thread's elements without using up the view.
    #[inline(always)]
    pub fn iter_mut(&mut self) -> PlanesIter<'_, T, N, D> {
        PlanesIter { indices: Indices::new(self.first.shape), planes: DisjointPlanes { ..*self } }
    }
}

/// This thread's elements of [`DisjointPlanes`], with their index.
#[derive(Debug)]
pub struct PlanesIter<'a, T, const N: usize, const D: usize> {
    planes: DisjointPlanes<'a, T, N, D>,
    indices: Indices<D>,
}

macro_rules! ranks {
    ($($rank:literal of $whole:literal: $type:ty = |$index:ident| $shown:expr;)*) => {$(
        param!(
            impl[T: Copy, const N: usize] () => DisjointPlanes<'k, T, N, $rank>,
            DisjointView($whole) of T,
            Strided::<T, $whole>::EXCLUSIVE,
            |args| {
                let whole = Strided::<T, $whole>::from_args(args);
                // The runtime checks this first. A host that has only the manifest cannot.
                assert!(whole.shape[0] == N, "the view has {} planes, and not {N}", whole.shape[0]);
                let (first, stride) = whole.first_plane();
                DisjointPlanes { first, stride, claim: PhantomData }
            }
        );

        impl<'a, T, const N: usize> IntoIterator for DisjointPlanes<'a, T, N, $rank> {
            type Item = ($type, [&'a mut T; N]);
            type IntoIter = PlanesIter<'a, T, N, $rank>;

            #[inline(always)]
            fn into_iter(self) -> Self::IntoIter {
                PlanesIter { indices: Indices::new(self.first.shape), planes: self }
            }
        }

        impl<'a, T, const N: usize> Iterator for PlanesIter<'a, T, N, $rank> {
            type Item = ($type, [&'a mut T; N]);

            #[inline(always)]
            fn next(&mut self) -> Option<Self::Item> {
                let ($index, planes) = (self.indices.next()?, &self.planes);
                // SAFETY: the index is inside, is this thread's and does not come again, and the host has
                // checked that no two planes share an element.
                let element = |plane| unsafe {
                    &mut *super::offset(planes.first.at($index), plane * planes.stride)
                };
                Some(($shown, core::array::from_fn(element)))
            }
        }
    )*};
}
ranks! {
    1 of 2: usize = |index| index[0];
    2 of 3: [usize; 2] = |index| index;
    3 of 4: [usize; 3] = |index| index;
}
