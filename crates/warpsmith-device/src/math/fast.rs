//! What `f32` methods become in a `#[kernel(fast_math)]`.

use core::f32::consts::{LN_2, LOG2_E, LOG10_2};

use super::hardware::rcp;
pub(super) use super::hardware::{cos, ex2 as exp2, lg2 as log2, root as sqrt, rsqrt, sin};

#[inline]
pub(super) fn exp(x: f32) -> f32 {
    exp2(x * LOG2_E)
}

#[inline]
pub(super) fn powf(x: f32, y: f32) -> f32 {
    exp2(y * log2(x))
}

#[inline]
pub(super) fn ln(x: f32) -> f32 {
    log2(x) * LN_2
}

#[inline]
pub(super) fn log10(x: f32) -> f32 {
    log2(x) * LOG10_2
}

#[inline]
pub(super) fn log(x: f32, base: f32) -> f32 {
    log2(x) * rcp(log2(base))
}

#[inline]
pub(super) fn sin_cos(x: f32) -> (f32, f32) {
    (sin(x), cos(x))
}

#[inline]
pub(super) fn tan(x: f32) -> f32 {
    sin(x) * rcp(cos(x))
}
