use conformance::open;
use test_kernels::floats::{self, awkward, four_ways};
use warpsmith::Result;
use warpsmith_device::{bf16, f16};

use crate::random_values;

#[test]
fn contraction_is_asked_for_and_does_not_leak_through_a_helper() -> Result<()> {
    let (device, kernels) = open()?;
    let [a, b, c] = [1.0 + f32::EPSILON, 1.0 - f32::EPSILON, -1.0];
    assert_ne!(a * b + c, a.mul_add(b, c));
    let (input, mut out) = (device.upload(&[[a, b, c]])?, device.zeros(1)?);
    kernels.get(floats::exact)?.cover(1).launch(&input, &mut out)?;
    assert_eq!(out.to_vec()?, [a * b + c]);
    kernels.get(floats::contracted)?.cover(1).launch(&input, &mut out)?;
    assert_eq!(out.to_vec()?, [a.mul_add(b, c)]);
    Ok(())
}

#[test]
fn fast_math_is_close_and_still_sees_nan() -> Result<()> {
    let (device, kernels) = open()?;
    let mut out = device.zeros(1)?;
    kernels
        .get(floats::fast)?
        .cover(1)
        .launch(&device.upload(&[[1.0, 3.0, f32::NAN]])?, &mut out)?;
    let [third, is_nan] = out.to_vec()?[0];
    assert!((third - 1.0 / 3.0).abs() < 1e-6 && is_nan == 1.0);
    Ok(())
}

/// Bit for bit, except that any NaN matches any other.
macro_rules! assert_same {
    ($inputs:expr, $actual:expr, $native:expr) => {
        for (input, actual) in $inputs.iter().zip($actual) {
            let expected = $native(*input);
            let same = actual
                .iter()
                .zip(expected)
                .all(|(a, e)| a.to_bits() == e.to_bits() || (a.is_nan() && e.is_nan()));
            assert!(same, "{input:?} gave {actual:?}, not {expected:?}");
        }
    };
}

#[test]
fn arithmetic_equals_the_cpus_in_every_precision() -> Result<()> {
    let (device, kernels) = open()?;
    macro_rules! check {
        ($($type:ty),*) => {$(
            let (pairs, mut out) = (random_values::<[$type; 2]>(20_000), device.zeros(20_000)?);
            kernels.get(floats::arithmetic::<$type>)?.cover(pairs.len()).launch(&device.upload(&pairs)?, &mut out)?;
            assert_same!(pairs, out.to_vec()?, four_ways);
        )*};
    }
    check!(f16, bf16, f32, f64);
    Ok(())
}

#[test]
fn remainders_and_128_bit_conversions() -> Result<()> {
    let (device, kernels) = open()?;
    let edges =
        [0.0, -0.0, 0.7, 2.0, -4.0, 1e18, -1e30, 3e38, 1e300, 1e-310, f64::INFINITY, f64::NAN];
    let pairs: Vec<_> = edges.iter().flat_map(|&a| edges.map(|b| [a, b])).collect();
    let mut out = device.zeros(pairs.len())?;
    kernels
        .get(floats::library_calls)?
        .cover(pairs.len())
        .launch(&device.upload(&pairs)?, &mut out)?;
    assert_same!(pairs, out.to_vec()?, awkward);
    Ok(())
}
