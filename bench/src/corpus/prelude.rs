//! What the corpus's rows use to make inputs and to compute results on the CPU.

use std::ops::Range;

pub(super) use anyhow::Result;
pub(super) use fastrand::Rng;

pub(super) use super::argument::{Plain, Shaped};
pub(super) use super::row::row;
pub(super) use crate::cases::{uniform, words};
pub(super) use crate::contest::Outcome;
pub(super) use crate::rig::Rig;

/// Seeded values, each made by `draw`.
pub(super) fn random<T>(len: usize, seed: u64, mut draw: impl FnMut(&mut Rng) -> T) -> Vec<T> {
    let mut random = Rng::with_seed(seed);
    (0..len).map(|_| draw(&mut random)).collect()
}

/// Seeded values from -1 up to 1.
pub(super) fn signed(len: usize, seed: u64) -> Vec<f32> {
    uniform(len, [-1.0, 1.0], seed)
}

/// Seeded random bytes.
pub(super) fn bytes(len: usize, seed: u64) -> Vec<u8> {
    let mut bytes = vec![0; len];
    Rng::with_seed(seed).fill(&mut bytes);
    bytes
}

/// The offsets and edges of a graph in which each vertex has up to `degree` edges to nearby ones.
pub(super) fn graph(vertices: usize, degree: usize, seed: u64) -> (Vec<u32>, Vec<u32>) {
    let (mut random, mut offsets, mut edges) = (Rng::with_seed(seed), vec![0], Vec::new());
    for from in 0..vertices {
        let len = random.usize(..=degree);
        edges.extend((0..len).map(|_| ((from + random.usize(..4096)) % vertices) as u32));
        offsets.push(edges.len() as u32);
    }
    (offsets, edges)
}

/// Adds up the terms in double precision.
pub(super) fn sum<T: Into<f64>>(range: Range<usize>, term: impl Fn(usize) -> T) -> f64 {
    range.map(|index| term(index).into()).sum()
}

/// The index below `len` that is nearest to `at - back`.
pub(super) fn near(at: usize, back: usize, len: usize) -> usize {
    at.saturating_sub(back).min(len - 1)
}

/// The coordinates of element `index` of an array of this shape, outermost first.
pub(super) fn digits<const D: usize>(index: usize, shape: [usize; D]) -> [usize; D] {
    std::array::from_fn(|axis| index / shape[axis + 1..].iter().product::<usize>() % shape[axis])
}
