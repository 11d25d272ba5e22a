//! What reduce and scan combine values with.

use warpsmith_device::{DeviceCopy, unroll};

/// An associative way to combine two values, with a value that changes none.
pub trait Monoid {
    /// What it combines.
    type Value: DeviceCopy;
    /// Whether the operands may be swapped.
    const COMMUTATIVE: bool = false;

    /// The total of no values.
    fn identity(&self) -> Self::Value;
    /// The total of two adjacent runs.
    fn combine(&self, earlier: Self::Value, later: Self::Value) -> Self::Value;
}

/// Adds numbers of elements.
#[derive(Clone, Copy, Debug)]
pub struct Count;

impl Monoid for Count {
    type Value = usize;
    const COMMUTATIVE: bool = true;

    #[inline(always)]
    fn identity(&self) -> usize {
        0
    }

    #[inline(always)]
    fn combine(&self, earlier: usize, later: usize) -> usize {
        earlier.wrapping_add(later)
    }
}

/// Combines `values` in order.
#[inline(always)]
pub fn fold<M: Monoid, const N: usize>(monoid: &M, values: [M::Value; N]) -> M::Value {
    let mut total = values[0];
    unroll!(for i in 1..N {
        total = monoid.combine(total, values[i]);
    });
    total
}
