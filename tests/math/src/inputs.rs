//! Arguments to try.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_PI_2, LN_2, SQRT_2};

use fastrand::Rng;
use math_kernels::Function::{self, *};

use crate::Real;

/// Special values and the ends of each range, with both signs; every pair, for two arguments.
pub fn edges<T: Real>(function: Function) -> Vec<[T; 3]> {
    let two_to = |n: i32| f64::from(n).exp2();
    let step = two_to(-T::DIGITS);
    let least = two_to(2 - T::MAX_EXP);
    let magnitudes = [
        [0.0, 0.5, 1.0, 2.0, 3.0, 2.5, f64::INFINITY, f64::NAN],
        [
            least * 2.0 * step,
            least,
            two_to(T::MAX_EXP - 1) * (2.0 - 2.0 * step),
            0.5 - step / 2.0,
            1.0 - step,
            1.0 + 2.0 * step,
            1.0 / step - 1.0,
            // The float that is nearest to a multiple of π/2.
            if T::DIGITS == 24 {
                16_367_173.0 * two_to(72)
            } else {
                6_381_956_970_095_103.0 * two_to(797)
            },
        ],
    ];
    let values = || magnitudes.as_flattened().iter().flat_map(|&x| [x, -x]).map(T::of);
    let seconds = if function.is_unary() { 1 } else { usize::MAX };
    values().flat_map(|x| values().take(seconds).map(move |y| [x, y, x])).collect()
}

/// Seeded arguments, of which many are hard cases.
pub fn samples<T: Real>(function: Function, count: usize) -> Vec<[T; 3]> {
    let rng = &mut Rng::with_seed(function as u64);
    (0..count).map(|_| row::<T>(function, rng).map(T::of)).collect()
}

fn row<T: Real>(function: Function, rng: &mut Rng) -> [f64; 3] {
    let [x, y, z] = [(); 3].map(|()| T::of(value::<T>(rng)).into());
    let related = rng.bool();
    match function {
        Powi => [x, rng.i32(-40..40).into(), z],
        // Exponents that reach every finite result, where the logarithm's error counts most.
        Powf if related => {
            [x.abs(), spread(rng, (T::MAX_EXP + T::DIGITS).into()) / x.abs().log2(), z]
        }
        Powf if rng.bool() => [x, y.round(), z],
        Hypot | Atan2 | DivEuclid | RemEuclid if related => [x, x * spread(rng, 4.0), z],
        Ln | Log | Log2 | Log10 | Sqrt | Rsqrt | Acosh => [x.abs(), y.abs(), z],
        Asin | Acos | Atanh if x.abs() > 1.0 => [x.recip(), y, z],
        _ => [x, y, z],
    }
}

fn spread(rng: &mut Rng, limit: f64) -> f64 {
    (2.0 * rng.f64() - 1.0) * limit
}

fn value<T: Real>(rng: &mut Rng) -> f64 {
    let (digits, range) = (f64::from(T::DIGITS), f64::from(T::MAX_EXP));
    let sign = if rng.bool() { 1.0 } else { -1.0 };
    let near = |rng: &mut Rng, x: f64| {
        let distance = (-rng.f64() * (digits + 2.0)).exp2();
        sign * x * (1.0 + spread(rng, distance))
    };
    match rng.u32(..11) {
        0 => T::random(rng).into(),
        1 => sign * spread(rng, digits + 8.0).exp2(),
        2 | 3 => spread(rng, 1.0),
        4 => spread(rng, 4.0),
        5 => spread(rng, 30.0),
        6 => spread(rng, range + digits),
        // Where a function changes its method, overflows or underflows.
        7 => {
            let ends = [range, range + 1.0, range - 2.0, range + digits - 2.0];
            let end = ends[rng.usize(..4)];
            let points = [0.5, 1.0, 1.0, SQRT_2, FRAC_1_SQRT_2, SQRT_2 - 1.0, end, end * LN_2];
            let point = points[rng.usize(..points.len())];
            near(rng, point)
        }
        8 => {
            let halves = f64::from(rng.u32(1..8));
            near(rng, halves * LN_2 / 2.0)
        }
        9 => {
            let eighth_turns = f64::from(rng.u32(1..16));
            near(rng, eighth_turns * FRAC_PI_2 / 2.0)
        }
        _ => sign * (rng.f64() * 40.0).exp2().round() * FRAC_PI_2,
    }
}
