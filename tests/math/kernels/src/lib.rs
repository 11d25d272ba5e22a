//! Kernels that call every method of `Float`.
#![no_std]
#![forbid(unsafe_code)]

mod function;
mod sweep;

use core::ops::{Add, Neg};

use warpsmith_device::{Disjoint, Float, Pod, kernel};

pub use self::function::Function;
pub use self::sweep::{Worst, single_error, sweep};

/// Applies `Function::ALL[function]` to each row of arguments.
#[kernel(instances(<f32>, <f64>))]
pub fn evaluate<T: Float + Pod + Into<f64>>(function: usize, rows: &[[T; 3]], out: Disjoint<T>) {
    for (i, out) in out {
        *out = Function::ALL[function].apply(rows[i]);
    }
}

/// As [`evaluate`], with `fast_math`.
#[kernel(fast_math, instances(<f32>, <f64>))]
pub fn evaluate_fast<T>(function: usize, rows: &[[T; 3]], out: Disjoint<T>)
where
    T: Float + Pod + Into<f64>,
{
    for (i, out) in out {
        *out = Function::ALL[function].apply(rows[i]);
    }
}

/// Repeats `x = sin(x) + exp(-x) + ln(x + 2)`. Its twin is `bench/twins/math_loop.cu`.
#[kernel(instances(<f32>, <f64>))]
pub fn math_loop<T>(input: &[T], steps: u32, out: Disjoint<T>)
where
    T: Float + Pod + From<f32> + Add<Output = T> + Neg<Output = T>,
{
    for (i, out) in out {
        let mut x = input[i];
        for _ in 0..steps {
            x = x.sin() + (-x).exp() + (x + T::from(2.0)).ln();
        }
        *out = x;
    }
}
