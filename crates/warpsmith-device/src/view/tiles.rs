//! An exclusive view of a matrix, a tile at a time.

use core::marker::PhantomData;

use bytemuck::Pod;

use super::Claim;
use super::array::Strided;
use super::steps::{Lattice, Turns, pieces};
use crate::abi::{Part, param};
use crate::{Block, Group};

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
    impl[T: Pod, const R: usize, const C: usize, G: Group] () => DisjointTiles<'k, T, R, C, G>,
    DisjointView(2) of T,
    [Part::exclusive::<T>(), Part::USIZE, Part::USIZE, Part::USIZE],
    |args| DisjointTiles { layout: Strided::<T, 2>::from_args(args), claim: PhantomData }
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
            )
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
/// `(r * C + c) % size`. A tile at the matrix's edge may lack some elements.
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

    /// The element at `[row, column]` of the tile, if it exists and belongs to this thread.
    #[inline(always)]
    pub fn get_mut(&mut self, [row, column]: [usize; 2]) -> Option<&mut T> {
        let (rank, size) = G::member();
        let mine = row < R && column < C && (row * C + column) % size == rank;
        // SAFETY: the tile is this group's, and the element this thread's.
        if mine { self.at([row, column]).map(|element| unsafe { &mut *element }) } else { None }
    }

    /// Visits this thread's elements without using up the tile.
    #[inline(always)]
    pub fn iter_mut(&mut self) -> TileIter<'_, T, R, C, G> {
        Tile { ..*self }.into_iter()
    }
}

impl<'a, T, const R: usize, const C: usize, G: Group> IntoIterator for Tile<'a, T, R, C, G> {
    type Item = ([usize; 2], &'a mut T);
    type IntoIter = TileIter<'a, T, R, C, G>;

    #[inline(always)]
    fn into_iter(self) -> Self::IntoIter {
        TileIter { tile: self, turns: Turns::new(G::member()) }
    }
}

/// This thread's elements of a tile, each with its index within the tile.
#[derive(Debug)]
pub struct TileIter<'a, T, const R: usize, const C: usize, G> {
    tile: Tile<'a, T, R, C, G>,
    turns: Turns<R, C>,
}

impl<'a, T, const R: usize, const C: usize, G: Group> Iterator for TileIter<'a, T, R, C, G> {
    type Item = ([usize; 2], &'a mut T);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let index = self.turns.next()?;
            if let Some(element) = self.tile.at(index) {
                // SAFETY: the tile is this group's; the element is this thread's, and comes once.
                return Some((index, unsafe { &mut *element }));
            }
        }
    }
}
