//! Arrays of floats on the host.

use std::fmt;

use anyhow::{Context, Result};
use bytemuck::Pod;
use npyz::{AutoSerialize, Order};

/// `f32` or `f64`.
pub(crate) trait Float: Pod + AutoSerialize {
    /// NumPy's name for the type.
    const NAME: &str;
}

impl Float for f32 {
    const NAME: &str = "float32";
}

impl Float for f64 {
    const NAME: &str = "float64";
}

/// Extents, outermost first. Displays as NumPy's do.
#[derive(Clone, PartialEq)]
pub(crate) struct Shape(pub(crate) Vec<usize>);

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let extents: Vec<_> = self.0.iter().map(usize::to_string).collect();
        write!(f, "({}{})", extents.join(", "), if extents.len() == 1 { "," } else { "" })
    }
}

/// An array of any rank.
pub(crate) struct Array<T> {
    pub(crate) shape: Shape,
    pub(crate) order: Order,
    pub(crate) data: Vec<T>,
}

impl<T: Pod> Array<T> {
    /// The same array, with its last index running fastest.
    pub(crate) fn into_c_order(self) -> Result<Self> {
        let extents: Vec<_> = self.shape.0.iter().copied().filter(|&extent| extent != 1).collect();
        let data = match (self.order, extents.as_slice()) {
            (Order::Fortran, [first, middle @ .., last]) if !self.data.is_empty() => {
                reverse_axes(&self.data, *first, middle, *last)?
            }
            _ => self.data,
        };
        Ok(Self { shape: self.shape, order: Order::C, data })
    }
}

/// Reorders from Fortran to C. The first axis is contiguous in `from` and the last in the result,
/// so those two go in tiles, which keeps both sides in the cache.
fn reverse_axes<T: Pod>(from: &[T], first: usize, middle: &[usize], last: usize) -> Result<Vec<T>> {
    const TILE: usize = 32;
    let mut to = collect(from.len(), |_| T::zeroed())?;
    let planes: usize = middle.iter().product();
    for to_plane in 0..planes {
        let digits = middle.iter().rev();
        let (from_plane, _) = digits.fold((0, to_plane), |(reversed, rest), extent| {
            (reversed * extent + rest % extent, rest / extent)
        });
        for i0 in (0..first).step_by(TILE) {
            for k0 in (0..last).step_by(TILE) {
                for i in i0..first.min(i0 + TILE) {
                    for k in k0..last.min(k0 + TILE) {
                        to[(i * planes + to_plane) * last + k] =
                            from[(k * planes + from_plane) * first + i];
                    }
                }
            }
        }
    }
    Ok(to)
}

/// An empty vector with room for `len` elements, or an error where `Vec` would abort.
pub(crate) fn with_capacity<T>(len: usize) -> Result<Vec<T>> {
    let mut data = Vec::new();
    let reserved = data.try_reserve_exact(len).ok();
    reserved.with_context(|| format!("out of host memory: cannot allocate {len} elements"))?;
    Ok(data)
}

/// `element(0)`, `element(1)` and so on.
pub(crate) fn collect<T>(len: usize, element: impl FnMut(usize) -> T) -> Result<Vec<T>> {
    let mut data = with_capacity(len)?;
    data.extend((0..len).map(element));
    Ok(data)
}

/// Input for the self-checks: numbers in [-1, 1) with no pattern that could hide a wrong index.
pub(crate) fn sample(len: usize, seed: u64) -> Result<Vec<f32>> {
    let mut random = fastrand::Rng::with_seed(seed);
    collect(len, |_| random.f32() * 2.0 - 1.0)
}

/// Which of `len` results the CPU checks: all of them, or `most` at random if there are more.
pub(crate) fn indices_to_check(len: usize, most: usize) -> impl Iterator<Item = usize> {
    let (mut random, most) = (fastrand::Rng::with_seed(1), most.max(1));
    (0..len.min(most)).map(move |i| if len <= most { i } else { random.usize(..len) })
}
