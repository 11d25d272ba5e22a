//! The `libm` crate's functions, under the names that the compiler can send their calls to.

use super::Float;
use crate::abi::symbol;

macro_rules! exports {
    ($($method:ident $arguments:tt = $($single:ident $double:ident),+;)*) => {$($(
        exports!(@one f32 $single $method $arguments);
        exports!(@one f64 $double $method $arguments);
    )+)*};
    (@one $type:ident $name:ident $method:ident ($($arg:ident),*)) => {
        #[unsafe(export_name = symbol!(libm $name))]
        extern "C" fn $name($($arg: $type),*) -> $type {
            Float::$method($($arg),*)
        }
    };
}

exports! {
    floor(x) = floorf floor;
    ceil(x) = ceilf ceil;
    round(x) = roundf round;
    round_ties_even(x) = rintf rint, roundevenf roundeven;
    trunc(x) = truncf trunc;
    mul_add(x, a, b) = fmaf fma;
    sqrt(x) = sqrtf sqrt;
    cbrt(x) = cbrtf cbrt;
    hypot(x, y) = hypotf hypot;
    powf(x, y) = powf pow;
    exp(x) = expf exp;
    exp2(x) = exp2f exp2;
    exp_m1(x) = expm1f expm1;
    ln(x) = logf log;
    ln_1p(x) = log1pf log1p;
    log2(x) = log2f log2;
    log10(x) = log10f log10;
    sin(x) = sinf sin;
    cos(x) = cosf cos;
    tan(x) = tanf tan;
    asin(x) = asinf asin;
    acos(x) = acosf acos;
    atan(x) = atanf atan;
    atan2(y, x) = atan2f atan2;
    sinh(x) = sinhf sinh;
    cosh(x) = coshf cosh;
    tanh(x) = tanhf tanh;
    asinh(x) = asinhf asinh;
    acosh(x) = acoshf acosh;
    atanh(x) = atanhf atanh;
    erf(x) = erff erf;
    erfc(x) = erfcf erfc;
}

// A pair is not C, but has the ABI of `libm`'s own `sincos` under Rust's convention.
#[unsafe(export_name = symbol!(libm sincosf))]
fn sincosf(x: f32) -> (f32, f32) {
    Float::sin_cos(x)
}

#[unsafe(export_name = symbol!(libm sincos))]
fn sincos(x: f64) -> (f64, f64) {
    Float::sin_cos(x)
}
