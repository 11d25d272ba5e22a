use core::ops::{Add, Div, Mul, Sub};

use warpsmith_device::*;

#[inline(never)]
fn shared_helper([a, b, c]: [f32; 3]) -> f32 {
    a * b + c
}

#[kernel]
pub fn exact(input: &[f32; 3], out: Slot<f32>) {
    out.set(shared_helper(*input));
}

#[kernel(fma)]
pub fn contracted(input: &[f32; 3], out: Slot<f32>) {
    out.set(shared_helper(*input));
}

#[kernel(fast_math)]
pub fn fast(input: &[f32; 3], out: Slot<[f32; 2]>) {
    out.set([input[0] / input[1], f32::from(input[2].is_nan())]);
}

pub fn four_ways<T>([a, b]: [T; 2]) -> [T; 4]
where
    T: Copy + Add<Output = T> + Sub<Output = T> + Mul<Output = T> + Div<Output = T>,
{
    [a + b, a - b, a * b + a, a / b]
}

#[kernel(instances(<f16>, <bf16>, <f32>, <f64>))]
pub fn arithmetic<T>(input: &[[T; 2]], out: Disjoint<[T; 4]>)
where
    T: Pod + Add<Output = T> + Sub<Output = T> + Mul<Output = T> + Div<Output = T>,
{
    for (i, out) in out {
        *out = four_ways(input[i]);
    }
}

/// What LLVM's back end gets wrong by itself.
pub fn awkward([a, b]: [f64; 2]) -> [f64; 6] {
    let (x, y) = (a as f32, b as f32);
    [
        a % b,
        f64::from(x % y),
        a as u128 as f64,
        a as i128 as f64,
        f64::from(x as u128 as f32),
        f64::from(x as i128 as f32),
    ]
}

#[kernel]
pub fn library_calls(input: &[[f64; 2]], out: Disjoint<[f64; 6]>) {
    for (i, out) in out {
        *out = awkward(input[i]);
    }
}
