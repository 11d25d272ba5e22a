//! Reduces and scans its own types, as a user of `warpsmith-ops` would.
#![no_std]
#![forbid(unsafe_code)]

use warpsmith_ops_kernels::{Min, Operator, reduce_kernel, scan_kernel};

/// Composes the maps `x -> a x + b`. Order matters, and a value fills one and a half words.
pub struct Compose;

impl Operator for Compose {
    type Value = [u16; 3];
    const IDENTITY: [u16; 3] = [1, 0, 0];

    /// The third part counts the maps.
    fn combine([a, b, m]: [u16; 3], [c, d, n]: [u16; 3]) -> [u16; 3] {
        [c.wrapping_mul(a), c.wrapping_mul(b).wrapping_add(d), m.wrapping_add(n)]
    }
}

reduce_kernel! {
    /// The composition of all the maps.
    pub compose: Compose
}
scan_kernel! {
    /// The composition of each prefix.
    pub recurrence: Compose
}
/// Joins ranges, and panics unless the later one starts where the earlier one ends.
pub struct Join;

impl Operator for Join {
    type Value = [u32; 2];
    const IDENTITY: [u32; 2] = [0, 0];

    fn combine(earlier: [u32; 2], later: [u32; 2]) -> [u32; 2] {
        match (earlier, later) {
            (Self::IDENTITY, other) | (other, Self::IDENTITY) => other,
            _ => {
                assert_eq!(earlier[1], later[0]);
                [earlier[0], later[1]]
            }
        }
    }
}

reduce_kernel! {
    /// The range that all the ranges make up.
    pub join: Join
}
scan_kernel! {
    /// The range that each prefix makes up.
    pub join_prefixes: Join
}
reduce_kernel! {
    /// The least value.
    pub least: Min<f64>
}
