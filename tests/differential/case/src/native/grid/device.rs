//! Native counterparts of the items of `warpsmith_device` that have the same names.
#![allow(missing_docs, reason = "the device crate describes each item")]

use core::ops::Index;

use super::Launch;
use super::threads::place;
pub use super::threads::trip;

#[derive(Clone, Copy, Debug)]
pub struct Dim3<T = u32> {
    pub x: T,
    pub y: T,
    pub z: T,
}

fn dim3<T>([x, y, z]: [T; 3]) -> Dim3<T> {
    Dim3 { x, y, z }
}

pub mod thread {
    use super::{Dim3, dim3, place};

    pub fn index() -> Dim3 {
        dim3(place().thread)
    }

    pub fn rank() -> u32 {
        place().thread_rank as u32
    }

    pub fn global_index() -> Dim3<usize> {
        dim3(place().global_index())
    }

    pub fn global_rank() -> usize {
        place().global_rank
    }
}

pub mod block {
    use super::{Dim3, dim3, place};

    pub fn index() -> Dim3 {
        dim3(place().block)
    }

    pub fn shape() -> Dim3 {
        dim3(place().block_shape)
    }

    pub fn size() -> u32 {
        place().block_shape.iter().product()
    }

    pub fn rank() -> usize {
        place().global_rank / size() as usize
    }

    pub fn stride(len: usize) -> impl Iterator<Item = usize> {
        (place().thread_rank..len).step_by(size() as usize)
    }
}

pub mod grid {
    use super::{Dim3, block, dim3, place};

    pub fn shape() -> Dim3 {
        dim3(place().grid_shape)
    }

    pub fn threads() -> usize {
        (place().grid_shape.iter().product::<u32>() * block::size()) as usize
    }

    pub fn stride(len: usize) -> impl Iterator<Item = usize> {
        (place().global_rank..len).step_by(threads())
    }
}

#[derive(Debug)]
pub struct Matrix<'a, T> {
    pub(super) elements: &'a [T],
    pub(super) shape: [usize; 2],
}

impl<'a, T> Matrix<'a, T> {
    pub fn shape(&self) -> [usize; 2] {
        self.shape
    }

    #[track_caller]
    pub fn row(&self, row: usize) -> &'a [T] {
        self.check(0, row);
        &self.elements[row * Launch::STRIDE..][..self.shape[1]]
    }

    #[track_caller]
    fn check(&self, axis: usize, index: usize) {
        let len = self.shape[axis];
        assert!(
            index < len,
            "index out of bounds: the len of axis {axis} is {len} but the index is {index}"
        );
    }
}

impl<T> Index<[usize; 2]> for Matrix<'_, T> {
    type Output = T;

    #[track_caller]
    fn index(&self, [row, column]: [usize; 2]) -> &T {
        let row = self.row(row);
        self.check(1, column);
        &row[column]
    }
}
