//! Whether a kernel's output is right.

use anyhow::{Result, bail};
use bytemuck::Pod;

/// The CPU is too slow to compute more of a full-sized output.
const MOST_SAMPLES: usize = 1 << 13;

/// An element of an output.
pub(crate) trait Value: Pod + Into<f64> {
    /// What an output starts as, so that an element left unwritten is noticed.
    const POISON: Self;
}

impl Value for f32 {
    const POISON: Self = Self::NAN;
}

impl Value for f64 {
    const POISON: Self = Self::NAN;
}

impl Value for u32 {
    const POISON: Self = 0xdead_beef;
}

impl Value for i32 {
    const POISON: Self = -0x2152_4111;
}

impl Value for u8 {
    const POISON: Self = 0x5a;
}

/// Every index of a short output; of a long one, both ends and a random sample.
pub(crate) fn samples(len: usize) -> Vec<usize> {
    if len <= MOST_SAMPLES {
        return (0..len).collect();
    }
    let mut random = fastrand::Rng::with_seed(0);
    (0..MOST_SAMPLES).map(|_| random.usize(..len)).chain([0, len - 1]).collect()
}

/// Compares `values` with each `(index, expected)`. The error allowed is `tolerance` times the
/// expected value, or times 1 if that is larger. A NaN never passes.
pub(crate) fn compare<T: Value>(
    values: &[T],
    expected: impl IntoIterator<Item = (usize, f64)>,
    tolerance: f64,
) -> Result<()> {
    for (index, expected) in expected {
        let value: f64 = values[index].into();
        let close = (value - expected).abs() <= tolerance * expected.abs().max(1.0);
        if !close {
            bail!("element {index} is {value}, not {expected}");
        }
    }
    Ok(())
}

#[test]
fn only_close_numbers_pass() {
    let check = |value: f32, expected| compare(&[value], [(0, expected)], 1e-3).is_ok();
    assert!(check(1000.5, 1000.0) && check(0.0005, 0.0));
    assert!(!check(1002.0, 1000.0) && !check(f32::NAN, 0.0) && !check(0.0, f64::NAN));
}
