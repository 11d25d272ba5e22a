//! What the tests of the float methods share with the `accuracy` program.

mod expected;
mod inputs;
mod precise;

use std::fmt::LowerExp;

pub use math_kernels::Function;
use rayon::prelude::*;
use warpsmith::{Device, Kernel, Module, Ptx, Result, Safe, include_kernels};
use warpsmith_device::{Disjoint, Float, Pod};

pub use self::expected::{Bound, bound, native};
pub use self::inputs::{edges, samples};

/// The PTX of `math-kernels`.
pub fn ptx() -> Ptx {
    include_kernels!(math_kernels)
}

type Evaluate<T> = Kernel<(usize, &'static [[T; 3]], Disjoint<'static, T>), Safe>;

/// `f32` or `f64`.
pub trait Real: Float + Pod + Into<f64> + LowerExp + Send + Sync {
    /// `MANTISSA_DIGITS`.
    const DIGITS: i32;
    /// `MAX_EXP`.
    const MAX_EXP: i32;
    /// Rounds to this type.
    fn of(x: f64) -> Self;
    /// Any bits at all.
    fn random(rng: &mut fastrand::Rng) -> Self;
    /// What `std` gives in this type, for the functions that must match it bit for bit.
    fn exact(function: Function, row: [Self; 3]) -> Option<Self>;
    /// The error of `got` in ulps, against a reference of higher precision.
    fn error(function: Function, row: [Self; 3], got: Self) -> f64;
    /// The kernel that applies a function, with or without `fast_math`.
    fn kernel(module: &Module, fast: bool) -> Result<Evaluate<Self>>;
}

macro_rules! real {
    ($type:ident $bits:ident $error:expr) => {
        impl Real for $type {
            const DIGITS: i32 = $type::MANTISSA_DIGITS as i32;
            const MAX_EXP: i32 = $type::MAX_EXP;

            fn of(x: f64) -> Self {
                x as Self
            }

            fn random(rng: &mut fastrand::Rng) -> Self {
                Self::from_bits(rng.$bits(..))
            }

            fn exact(function: Function, [x, y, z]: [Self; 3]) -> Option<Self> {
                Some(match function {
                    Function::Floor => x.floor(),
                    Function::Ceil => x.ceil(),
                    Function::Round => x.round(),
                    Function::RoundTiesEven => x.round_ties_even(),
                    Function::Trunc => x.trunc(),
                    Function::Fract => x.fract(),
                    Function::MulAdd => x.mul_add(y, z),
                    Function::DivEuclid => x.div_euclid(y),
                    Function::RemEuclid => x.rem_euclid(y),
                    Function::Powi => x.powi(y as i32),
                    Function::Sqrt => x.sqrt(),
                    _ => return None,
                })
            }

            fn error(function: Function, row: [Self; 3], got: Self) -> f64 {
                match Self::exact(function, row) {
                    Some(exact) if same(got, exact) => 0.0,
                    Some(_) => f64::INFINITY,
                    None => $error(function, row, got),
                }
            }

            fn kernel(module: &Module, fast: bool) -> Result<Evaluate<Self>> {
                if fast {
                    module.get(math_kernels::evaluate_fast::<Self>)
                } else {
                    module.get(math_kernels::evaluate::<Self>)
                }
            }
        }
    };
}

real!(f32 u32 single_error);
real!(f64 u64 precise::error);

fn single_error(function: Function, row: [f32; 3], got: f32) -> f64 {
    math_kernels::single_error(got, native(function, row.map(f64::from)))
}

/// Whether two floats have the same bits, or are both NaN.
pub fn same<T: Real>(a: T, b: T) -> bool {
    let (a, b): (f64, f64) = (a.into(), b.into());
    a.to_bits() == b.to_bits() || a.is_nan() && b.is_nan()
}

/// The largest error among `results`, and the arguments that gave it.
pub fn worst<T: Real>(function: Function, rows: &[[T; 3]], results: &[T]) -> Option<(f64, [T; 3])> {
    (rows.par_iter().zip(results))
        .map(|(&row, &got)| (T::error(function, row, got), row))
        .max_by(|a, b| a.0.total_cmp(&b.0))
}

/// A device with the kernels loaded.
#[expect(missing_docs, reason = "named after their types")]
pub struct Gpu {
    pub device: Device,
    pub module: Module,
}

impl Gpu {
    /// Opens what `WARPSMITH_DEVICE` names.
    pub fn open() -> Result<Self> {
        let device = Device::auto()?;
        Ok(Self { module: device.load(ptx())?, device })
    }

    /// Applies a function to each row, in a kernel with or without `fast_math`.
    pub fn run<T: Real>(&self, function: Function, fast: bool, rows: &[[T; 3]]) -> Result<Vec<T>> {
        let (input, mut out) = (self.device.upload(rows)?, self.device.zeros(rows.len())?);
        let kernel = T::kernel(&self.module, fast)?;
        kernel.cover(rows.len()).launch(function as usize, &input, &mut out)?;
        out.to_vec()
    }
}
