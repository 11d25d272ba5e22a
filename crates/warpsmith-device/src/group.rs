//! The levels of a launch, as types that say who owns a part of a view.

use crate::view::{Share, Slot, Steps};
use crate::{Lanes, block, grid, sys, thread};

/// One thread.
#[derive(Clone, Copy, Debug)]
pub enum Thread {}

/// The 32 threads of a warp. The launch refuses a block whose size is not a multiple of 32.
#[derive(Clone, Copy, Debug)]
pub enum Warp {}

/// A warp that owns a [tile](crate::DisjointTiles) in the layout of [`mma`](crate::mma). Of each 8×8
/// fragment, lane `l` has the elements of row `l / 4` in columns `2 * (l % 4)` and the next.
#[derive(Clone, Copy, Debug)]
pub enum Fragments {}

/// The threads of a block.
#[derive(Clone, Copy, Debug)]
pub enum Block {}

/// All the threads of a launch.
#[derive(Clone, Copy, Debug)]
pub enum Grid {}

/// [`Thread`], [`Lanes`], [`Warp`], [`Fragments`], [`Block`] or [`Grid`].
pub trait Group: Layout + 'static {
    /// One element that the group owns: `&mut T` for a thread, otherwise a [`Slot`].
    type One<'a, T: 'a>;
    /// A run of elements that the group owns: `&mut [T]` for a thread, otherwise a [`Share`].
    type Run<'a, T: 'a>;

    /// # Safety
    /// The element must belong to this group for `'a`, and each thread may ask only once.
    #[doc(hidden)]
    unsafe fn one<'a, T>(element: *mut T) -> Self::One<'a, T>;

    /// # Safety
    /// As for `one`.
    #[doc(hidden)]
    unsafe fn run<'a, T>(start: *mut T, len: usize) -> Self::Run<'a, T>;
}

/// How groups of one level fill the launch. The views' soundness rests on this, so it is sealed.
pub trait Layout {
    /// What the compiler calls this level: its size if that is at most a warp's, 0 for a block, and
    /// `u32::MAX` for the grid.
    const LEVEL: u32;
    /// Whether it owns a tile as [`Fragments`] does.
    const IN_FRAGMENTS: bool = false;

    /// This group's number, and the number of groups.
    fn place() -> (usize, usize);
    /// This group's row and column in a 2-D arrangement of the groups, and the arrangement's shape.
    fn place_2d() -> ([usize; 2], [usize; 2]);
    /// This thread's number in its group, and the group's size.
    fn member() -> (usize, usize);
}

impl Layout for Thread {
    const LEVEL: u32 = 1;

    #[inline(always)]
    fn place() -> (usize, usize) {
        Grid::member()
    }

    #[inline(always)]
    fn place_2d() -> ([usize; 2], [usize; 2]) {
        let (index, extent) = (thread::global_index(), grid::extent());
        if sys::known_at_most(extent.z, 1) {
            return ([index.y, index.x], [extent.y, extent.x]);
        }
        ([index.z * extent.y + index.y, index.x], [extent.z * extent.y, extent.x])
    }

    #[inline(always)]
    fn member() -> (usize, usize) {
        (0, 1)
    }
}

/// Implements [`Layout`] for a level whose groups have `$size` lanes.
macro_rules! parts_of_warps {
    ($([$($generics:tt)*] $group:ty: $size:expr, in fragments: $in_fragments:literal;)*) => {$(
        impl<$($generics)*> Layout for $group {
            const LEVEL: u32 = Lanes::<$size>::SIZE;
            const IN_FRAGMENTS: bool = $in_fragments;

            #[inline(always)]
            fn place() -> (usize, usize) {
                let (block, blocks) = Block::place();
                groups_within::<$size>(block, blocks)
            }

            #[inline(always)]
            fn place_2d() -> ([usize; 2], [usize; 2]) {
                let ([row, column], [rows, columns]) = Block::place_2d();
                let (column, columns) = groups_within::<$size>(column, columns);
                ([row, column], [rows, columns])
            }

            #[inline(always)]
            fn member() -> (usize, usize) {
                (Lanes::<$size>::rank() as usize, Self::LEVEL as usize)
            }
        }
    )*};
}
parts_of_warps! {
    [const N: u32] Lanes<N>: N, in fragments: false;
    [] Warp: 32, in fragments: false;
    [] Fragments: 32, in fragments: true;
}

/// This thread's share of `0..len`, when the threads of its group take turns.
#[inline(always)]
pub(crate) fn stride<G: Layout>(len: usize) -> impl Iterator<Item = usize> + Clone {
    // No loop could reach the larger lengths, and without them the counter cannot wrap.
    let mut steps = Steps::new(G::member(), len.min(1 << 63));
    core::iter::from_fn(move || steps.next())
}

/// Given this block's number and the number of blocks, returns the number of this thread's group of `N`
/// lanes, and the number of such groups.
#[inline(always)]
fn groups_within<const N: u32>(block: usize, blocks: usize) -> (usize, usize) {
    sys::require_whole_warps();
    let groups = (block::size() / N) as usize;
    (block * groups + Lanes::<N>::index() as usize, blocks * groups)
}

impl Layout for Block {
    const LEVEL: u32 = 0;

    #[inline(always)]
    fn place() -> (usize, usize) {
        let shape = grid::shape();
        if sys::known_at_most((shape.y * shape.z) as usize, 1) {
            return (block::index().x as usize, shape.x as usize);
        }
        (block::rank(), grid::blocks())
    }

    #[inline(always)]
    fn place_2d() -> ([usize; 2], [usize; 2]) {
        let (index, shape) = (block::index(), grid::shape());
        let (row, rows) = match sys::known_at_most(shape.z as usize, 1) {
            true => (index.y, shape.y),
            false => (index.z * shape.y + index.y, shape.z * shape.y),
        };
        ([row as usize, index.x as usize], [rows as usize, shape.x as usize])
    }

    #[inline(always)]
    fn member() -> (usize, usize) {
        (thread::rank() as usize, block::size() as usize)
    }
}

impl Layout for Grid {
    const LEVEL: u32 = u32::MAX;

    #[inline(always)]
    fn place() -> (usize, usize) {
        (0, 1)
    }

    #[inline(always)]
    fn place_2d() -> ([usize; 2], [usize; 2]) {
        ([0, 0], [1, 1])
    }

    #[inline(always)]
    fn member() -> (usize, usize) {
        let (threads, blocks) = (block::shape(), grid::shape());
        let (mut rank, mut size) = (thread::global_index().x, grid::extent().x);
        // Reading the other four indices would add several percent to a kernel as short as vector add.
        let lines = (threads.y * threads.z) as usize * (blocks.y * blocks.z) as usize;
        if !sys::known_at_most(lines, 1) && threads.y | threads.z | blocks.y | blocks.z != 1 {
            core::hint::cold_path();
            rank = block::rank() * block::size() as usize + thread::rank() as usize;
            size = grid::threads();
        }
        (sys::ranked_64(rank), sys::grid_size(size))
    }
}

impl Group for Thread {
    type One<'a, T: 'a> = &'a mut T;
    type Run<'a, T: 'a> = &'a mut [T];

    #[inline(always)]
    unsafe fn one<'a, T>(element: *mut T) -> &'a mut T {
        // SAFETY: the group is this thread.
        unsafe { &mut *element }
    }

    #[inline(always)]
    unsafe fn run<'a, T>(start: *mut T, len: usize) -> &'a mut [T] {
        // SAFETY: the group is this thread.
        unsafe { core::slice::from_raw_parts_mut(start, len) }
    }
}

macro_rules! groups_of_many {
    ($([$($generics:tt)*] $group:ty),*) => {$(
        impl<$($generics)*> Group for $group {
            type One<'a, T: 'a> = Slot<'a, T, Self>;
            type Run<'a, T: 'a> = Share<'a, T, Self>;

            #[inline(always)]
            unsafe fn one<'a, T>(element: *mut T) -> Slot<'a, T, Self> {
                // SAFETY: the caller's promise.
                unsafe { Slot::new(element) }
            }

            #[inline(always)]
            unsafe fn run<'a, T>(start: *mut T, len: usize) -> Share<'a, T, Self> {
                // SAFETY: the caller's promise.
                unsafe { Share::new(start, len) }
            }
        }
    )*};
}
groups_of_many!([const N: u32] Lanes<N>, [] Warp, [] Fragments, [] Block, [] Grid);
