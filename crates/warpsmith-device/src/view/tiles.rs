//! An exclusive view of a matrix, a tile at a time.

use core::marker::PhantomData;

use super::Claim;
use super::array::Strided;
use super::steps::{Lattice, Turns, pieces};
use crate::abi::param;
use crate::mma::Fragments;
use crate::{Block, Group, sys};

/// A matrix in tiles of `R` rows and `C` columns, each of which belongs to a group: by default, to
/// a block.
///
/// The groups are laid over the tiles, `x` along the rows, and repeated until they cover them.
#[derive(Debug)]
pub struct DisjointTiles<'a, T, const R: usize, const C: usize, G = Block> {
    layout: Strided<T, 2>,
    claim: Claim<'a, T, G>,
}

param!(
    impl[T: Copy, const R: usize, const C: usize, G: Group] () => DisjointTiles<'k, T, R, C, G>,
    DisjointView(2) of T,
    Strided::<T, 2>::EXCLUSIVE,
    |args| DisjointTiles { layout: Strided::from_args(args), claim: PhantomData }
);

impl<T, const R: usize, const C: usize, G: Group> DisjointTiles<'_, T, R, C, G> {
    /// The numbers of rows and columns of the whole matrix.
    #[inline(always)]
    pub fn shape(&self) -> [usize; 2] {
        self.layout.shape
    }

    /// Visits this group's tiles without using up the view.
    #[inline(always)]
    pub fn iter_mut(&mut self) -> TilesIter<'_, T, R, C, G> {
        DisjointTiles { ..*self }.into_iter()
    }
}

impl<'a, T, const R: usize, const C: usize, G: Group> IntoIterator
    for DisjointTiles<'a, T, R, C, G>
{
    type Item = ([usize; 2], Tile<'a, T, R, C, G>);
    type IntoIter = TilesIter<'a, T, R, C, G>;

    #[inline(always)]
    fn into_iter(self) -> Self::IntoIter {
        const {
            assert!(
                0 < R && R <= 1 << 16 && 0 < C && C <= 1 << 16,
                "a tile's sides must be from 1 to 65536"
            );
            assert!(
                !G::IN_FRAGMENTS || (R.is_multiple_of(8) && C.is_multiple_of(8)),
                "the sides of a tile in fragments must be multiples of 8"
            );
        };
        let [rows, columns] = self.layout.shape;
        TilesIter {
            lattice: Lattice::covering(G::place_2d(), [pieces(rows, R), pieces(columns, C)]),
            tiles: self,
        }
    }
}

/// This group's tiles, each with the index of its top left element.
#[derive(Debug)]
pub struct TilesIter<'a, T, const R: usize, const C: usize, G> {
    tiles: DisjointTiles<'a, T, R, C, G>,
    lattice: Lattice<2>,
}

impl<'a, T, const R: usize, const C: usize, G> Iterator for TilesIter<'a, T, R, C, G> {
    type Item = ([usize; 2], Tile<'a, T, R, C, G>);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let [row, column] = self.lattice.next()?;
        let origin = [row * R, column * C];
        Some((origin, Tile { layout: self.tiles.layout, origin, claim: PhantomData }))
    }
}

/// One tile that a group owns. Its element `[r, c]` belongs to the group's thread
/// `(r * C + c) % size`, unless the group is [`Fragments`]. A tile at the matrix's edge may lack some
/// elements, which its iterator skips.
#[derive(Debug)]
pub struct Tile<'a, T, const R: usize, const C: usize, G> {
    layout: Strided<T, 2>,
    origin: [usize; 2],
    claim: Claim<'a, T, G>,
}

impl<T, const R: usize, const C: usize, G: Group> Tile<'_, T, R, C, G> {
    /// The address of an element of the tile, unless it is outside the matrix.
    #[inline(always)]
    fn at(&self, [row, column]: [usize; 2]) -> Option<*mut T> {
        let index = [self.origin[0] + row, self.origin[1] + column];
        // SAFETY: the index is inside.
        self.layout.contains(index).then(|| unsafe { self.layout.at(index) })
    }

    /// The rank in the group of the thread that owns an element of the tile.
    #[inline(always)]
    fn owner([row, column]: [usize; 2]) -> usize {
        if G::IN_FRAGMENTS {
            row % 8 * 4 + column % 8 / 2
        } else {
            (row * C + column) % G::member().1
        }
    }

    /// Whether `[row, column]` is a place in the tile that belongs to this thread. It may be off the
    /// matrix's edge.
    #[inline(always)]
    pub fn owns(&self, [row, column]: [usize; 2]) -> bool {
        row < R && column < C && Self::owner([row, column]) == G::member().0
    }

    /// The element at `[row, column]` of the tile, or `None` if that is off the matrix's edge.
    ///
    /// # Panics
    /// If this thread does not [own](Self::owns) that place.
    #[inline(always)]
    #[track_caller]
    pub fn element(&mut self, index @ [row, column]: [usize; 2]) -> Option<&mut T> {
        assert!(row < R && column < C, "[{row}, {column}] is outside a tile of {R} by {C}");
        assert!(
            self.owns(index),
            "element [{row}, {column}] of the tile belongs to thread {} of the group",
            Self::owner(index)
        );
        // SAFETY: the tile is this group's, and the element this thread's.
        self.at(index).map(|element| unsafe { &mut *element })
    }

    /// The element at `[row, column]` of the tile, if it exists and belongs to this thread.
    #[deprecated = "its `None` may also mean that another thread owns the element; use `element`, which panics then, or ask `owns` first. For the layout of `mma`, give the tiles to `mma::Fragments` in place of `Warp`"]
    #[inline(always)]
    pub fn get_mut(&mut self, index: [usize; 2]) -> Option<&mut T> {
        if self.owns(index) { self.element(index) } else { None }
    }

    /// Visits this thread's elements without using up the tile.
    #[inline(always)]
    pub fn iter_mut(&mut self) -> TileIter<'_, T, R, C, G> {
        Tile { ..*self }.into_iter()
    }
}

impl<T: Copy, const R: usize, const C: usize> Tile<'_, T, R, C, Fragments> {
    /// Stores this lane's part of an accumulator whose top left is at `[row, column]` of the tile: 4 values
    /// for the 16×8 of [`m16n8k16`](crate::mma::m16n8k16), or 2 for one fragment. What is off the matrix's
    /// edge is dropped.
    ///
    /// # Panics
    /// If `row` or `column` is not a multiple of 8, or the accumulator does not fit in the tile.
    #[inline(always)]
    #[track_caller]
    pub fn store<const N: usize>(&mut self, [row, column]: [usize; 2], values: [T; N]) {
        const { assert!(N.is_multiple_of(2), "a lane has two values of each fragment") };
        assert!(
            (row | column).is_multiple_of(8) && row < R && 4 * N <= R - row && column < C,
            "no accumulator of {} by 8 starts at [{row}, {column}] of a tile of {R} by {C}",
            4 * N
        );
        for (index, value) in values.into_iter().enumerate() {
            if let Some(element) = self.at(in_fragment([row + index / 2 * 8, column], index % 2)) {
                // SAFETY: the tile is this group's, and the element this thread's.
                unsafe { element.write(value) };
            }
        }
    }
}

/// The place of this lane's first or second element in the fragment that starts at `[row, column]`.
#[inline(always)]
fn in_fragment([row, column]: [usize; 2], which: usize) -> [usize; 2] {
    let lane = crate::warp::lane() as usize;
    [row + lane / 4, column + lane % 4 * 2 + which]
}

impl<'a, T, const R: usize, const C: usize, G: Group> IntoIterator for Tile<'a, T, R, C, G> {
    type Item = ([usize; 2], &'a mut T);
    type IntoIter = TileIter<'a, T, R, C, G>;

    #[inline(always)]
    fn into_iter(self) -> Self::IntoIter {
        TileIter { tile: self, turns: Turns::new(G::member()), taken: 0 }
    }
}

/// This thread's elements of a tile, each with its index within the tile.
#[derive(Debug)]
pub struct TileIter<'a, T, const R: usize, const C: usize, G> {
    tile: Tile<'a, T, R, C, G>,
    turns: Turns<R, C>,
    /// How many places have come, if the tile is in fragments.
    taken: usize,
}

impl<T, const R: usize, const C: usize, G: Group> TileIter<'_, T, R, C, G> {
    /// The next place that this thread owns. Fragments come row by row.
    #[inline(always)]
    fn next_place(&mut self) -> Option<[usize; 2]> {
        if const { !G::IN_FRAGMENTS } {
            return self.turns.next();
        }
        sys::dealt(self.taken);
        let (first, which) = (self.taken / 2 * 8, self.taken % 2);
        (self.taken < R * C / 32).then(|| {
            self.taken += 1;
            in_fragment([first / C * 8, first % C], which)
        })
    }
}

impl<'a, T, const R: usize, const C: usize, G: Group> Iterator for TileIter<'a, T, R, C, G> {
    type Item = ([usize; 2], &'a mut T);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let index = self.next_place()?;
            if let Some(element) = self.tile.at(index) {
                // SAFETY: the tile is this group's; the element is this thread's, and comes once.
                return Some((index, unsafe { &mut *element }));
            }
        }
    }
}
