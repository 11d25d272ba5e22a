//! The `f32` functions: the code that both precisions share, and the steps that only `f32` has.

#[path = "families.rs"]
mod families;

pub(super) use self::families::*;
use super::coefficients::single::*;
use super::hardware;
pub(super) use super::hardware::single::*;

type F = f32;
type Bits = u32;

/// Below this, `1 + x²` rounds to 1.
const TINY: F = 1.0 / 4096.0;
/// Beyond this, `exp` is 0 or infinite with room to spare.
const EXP_LIMIT: F = 110.0;
/// Up to this, three parts of π/2 are enough to reduce an angle.
const ANGLE_LIMIT: F = 65536.0;
/// From this on, `erfc` is 0.
const ERFC_LIMIT: F = 10.25;

/// `1 / x` within 1 ulp, if both are normal.
#[inline]
fn recip(x: F) -> F {
    hardware::rcp(x)
}

/// `x` to the power -1/3, to about 20 bits.
#[inline]
fn rough_rcbrt(x: F) -> F {
    hardware::ex2(hardware::lg2(x) * (-1.0 / 3.0))
}

#[inline]
pub(super) fn rsqrt(x: F) -> F {
    hardware::rsqrt_subnormal(x)
}

#[inline]
pub(super) fn exp2(x: F) -> F {
    hardware::ex2_subnormal(x)
}

#[inline]
pub(super) fn exp(x: F) -> F {
    // The power of two stays normal. What the clamp cuts off goes to `ex2`, which then overflows
    // or underflows by itself. A NaN passes through `rest`.
    const BIASED: F = ROUNDER + BIAS as F;
    #[expect(clippy::manual_clamp, reason = "`clamp` takes more instructions, to keep NaN")]
    let biased = mul_add(x, LOG2_E.hi, BIASED).max(BIASED - 126.0).min(BIASED + 127.0);
    let rest = mul_add(x, LOG2_E.lo, mul_add(x, LOG2_E.hi, BIASED - biased));
    hardware::ex2(rest) * F::from_bits(biased.to_bits() << FRACTION_BITS)
}

/// Computes a logarithm by applying `reduced` to the [`split`] of `x`. An argument that has no
/// split, such as zero or infinity, has the same result in every base.
#[inline(always)]
fn logarithm(x: F, reduced: impl Fn(F, F) -> F) -> F {
    let (normal, shift) = normalized(x);
    let (n, y) = split(normal, shift);
    let (usual, special) = (reduced(n, y), hardware::lg2(normal));
    core::hint::select_unpredictable(is_positive_normal(normal), usual, special)
}

/// `ln(1 + x)` for `1 + x` between √½ and √2, as a leading term and a smaller one.
#[inline]
fn ln_terms(x: F) -> (F, F) {
    (x, x * x * polynomial(x, &LN_1P))
}

/// `ln(2ⁿ (1 + x))`, for the same `x`.
#[inline]
fn ln_reduced(n: F, x: F) -> F {
    mul_add(n, LN_2.hi, mul_add(x * x, polynomial(x, &LN_1P), x))
}

/// The sine or cosine of a reduced angle. Both together cost less than choosing coefficients.
#[inline]
fn sin_or_cos(x: F, cosine: bool) -> F {
    let (sin, cos) = sin_cos_reduced(x);
    if cosine { cos } else { sin }
}

#[inline]
pub(super) fn tanh(x: F) -> F {
    let a = x.abs();
    let near = mul_add(a * a * a, polynomial(a * a, &TANH), a);
    let far = mul_add(recip(hardware::ex2(a * (2.0 * LOG2_E.hi)) + 1.0), -2.0, 1.0);
    (if a < 1.0 { near } else { far }).copysign(x)
}

/// `erfc(x)` for `x` from 1 on. It is only accurate enough for `1 - erfc(x)`.
#[inline]
fn rough_erfc(x: F) -> F {
    hardware::ex2(polynomial(at_most(x, 4.0) - 1.0, &LOG2_ERFC))
}
