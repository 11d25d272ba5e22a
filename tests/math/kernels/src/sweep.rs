use warpsmith_device::{Disjoint, Pod, kernel};

use crate::Function;

/// The largest error that a thread saw.
#[derive(Clone, Copy, Pod)]
#[repr(C)]
pub struct Worst {
    /// In ulps.
    pub error: f32,
    /// Where it was.
    pub x: f32,
}

/// Where `x` lies on a line on which neighbouring `f32`s are 1 apart, and infinity is the last.
fn position(x: f64) -> f64 {
    const SPACING: f64 = f32::from_bits(1) as f64;
    const STEPS: u64 = 1 << (f64::MANTISSA_DIGITS - f32::MANTISSA_DIGITS);
    let least = f64::from(f32::MIN_POSITIVE);
    let from_least = x.abs().to_bits().checked_sub(least.to_bits());
    let distance = from_least.map_or(x.abs() * (1.0 / SPACING), |bits| {
        (bits as f64 / STEPS as f64 + least / SPACING).min(f32::INFINITY.to_bits().into())
    });
    distance.copysign(x)
}

/// The error of `got` in ulps. A wrong NaN or sign counts as infinite.
pub fn single_error(got: f32, exact: f64) -> f64 {
    if got.is_nan() && exact.is_nan() {
        0.0
    } else if got.is_nan() || exact.is_nan() || got.is_sign_negative() != exact.is_sign_negative() {
        f64::INFINITY
    } else {
        (position(got.into()) - position(exact)).abs()
    }
}

/// Compares a one-argument function in `f32` with the same in `f64`, on every `stride`th float.
#[kernel]
pub fn sweep(function: usize, stride: u64, threads: u64, out: Disjoint<Worst>) {
    let function = Function::ALL[function];
    for (i, out) in out {
        let mut worst = Worst { error: 0.0, x: 0.0 };
        let mut next = i as u64 * stride;
        while let Ok(bits) = u32::try_from(next) {
            let x = f32::from_bits(bits);
            let exact = function.apply([f64::from(x); 3]);
            let error = single_error(function.apply([x; 3]), exact) as f32;
            if error > worst.error {
                worst = Worst { error, x };
            }
            next += threads * stride;
        }
        *out = worst;
    }
}
