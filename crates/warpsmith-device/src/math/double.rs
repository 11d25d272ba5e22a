//! The `f64` functions: the code that both precisions share, and the steps that only `f64` has.

#[path = "families.rs"]
mod families;

pub(super) use self::families::*;
use super::coefficients::double::*;
use super::hardware;
pub(super) use super::hardware::double::*;

type F = f64;
type Bits = u64;

/// Below this, `1 + x²` rounds to 1.
const TINY: F = 1.0 / 134_217_728.0;
/// Beyond this, `exp` is 0 or infinite with room to spare.
const EXP_LIMIT: F = 750.0;
/// Up to this, three parts of π/2 are enough to reduce an angle.
const ANGLE_LIMIT: F = 2_147_483_648.0;
/// From this on, `erfc` is 0.
const ERFC_LIMIT: F = 27.375;

/// `1 / x` within 1 ulp, if both are normal.
#[inline]
fn recip(x: F) -> F {
    let rough = hardware::rcp_double(x);
    let error = mul_add(-x, rough, 1.0);
    mul_add(mul_add(error, error, error), rough, rough)
}

/// `x` to the power -1/3, to about 20 bits.
#[inline]
fn rough_rcbrt(x: F) -> F {
    hardware::ex2(hardware::lg2(x as f32) * (-1.0 / 3.0)).into()
}

#[inline]
pub(super) fn rsqrt(x: F) -> F {
    let (x, factor) =
        if x.abs() < F::MIN_POSITIVE { (x * two_to(54), two_to(27)) } else { (x, 1.0) };
    let rough = hardware::rsqrt_double(x);
    let error = mul_add(-x * rough, rough, 1.0);
    let refined = mul_add(rough * error, mul_add(error, 0.375, 0.5), rough);
    if is_positive_normal(x) { refined * factor } else { rough }
}

/// `2ⁿ exp(reduced)`, which is the result for the argument `x`, whose limits are given.
#[inline]
fn exp_reduced(n: i32, reduced: F, x: F, normal_below: F, limit: F) -> F {
    let power = mul_add(mul_add(polynomial(reduced, &EXP), reduced, 1.0), reduced, 1.0);
    if top_word(x.abs()) < top_word(normal_below) {
        // Integer instructions are cheaper than those of `f64`.
        let top = top_word(power).wrapping_add((n as u32) << 20);
        return F::from_bits(Bits::from(top) << 32 | Bits::from(power.to_bits() as u32));
    }
    core::hint::cold_path();
    if x.abs() < limit { scale(power, n) } else { zero_or_infinity(x) }
}

#[inline]
pub(super) fn exp(x: F) -> F {
    let (n, whole) = nearest_integer(x, LOG2_E.hi);
    let reduced = mul_add(whole, -LN_2.lo, mul_add(whole, -LN_2.hi, x));
    exp_reduced(n, reduced, x, 708.0, EXP_LIMIT)
}

#[inline]
pub(super) fn exp2(x: F) -> F {
    let (n, whole) = nearest_integer(x, 1.0);
    let rest = x - whole;
    exp_reduced(n, mul_add(rest, LN_2.hi, rest * LN_2.lo), x, 1021.0, 1080.0)
}

/// Computes a logarithm by applying `reduced` to the [`split`] of `x`. It also handles the
/// arguments that have no split, such as zero, negative numbers and infinity.
#[inline(always)]
fn logarithm(x: F, reduced: impl Fn(F, F) -> F) -> F {
    let (mut normal, mut shift) = (x, 0);
    if !is_positive_normal(x) {
        core::hint::cold_path();
        (normal, shift) = normalized(x);
        if !is_positive_normal(normal) {
            return match x {
                0.0 => F::NEG_INFINITY,
                F::INFINITY => x,
                _ => F::NAN,
            };
        }
    }
    let (n, y) = split(normal, shift);
    reduced(n, y)
}

/// `ln(1 + x)` for `1 + x` between √½ and √2, as a leading term and a smaller one.
#[inline]
fn ln_terms(x: F) -> (F, F) {
    let Pair { hi, lo } = log_ratio(x);
    let square = hi * hi;
    (hi, mul_add(square * hi, polynomial(square, &LN_RATIO), lo))
}

/// `ln(2ⁿ (1 + x))`, for the same `x`.
#[inline]
fn ln_reduced(n: F, x: F) -> F {
    let (head, tail) = ln_terms(x);
    mul_add(n, LN_2.hi, head + mul_add(n, LN_2.lo, tail))
}

/// The sine or cosine of a reduced angle. Loading coefficients costs less than computing both.
#[inline]
fn sin_or_cos(x: F, cosine: bool) -> F {
    #[repr(align(64))]
    struct Row([F; 7]);
    const ROWS: &[Row; 2] = &{
        let [a, b, c, d, e, f] = SIN;
        [Row([a, b, c, d, e, f, 0.0]), Row(COS)]
    };
    let (square, first) = (x * x, if cosine { 1.0 } else { x });
    // Adding 0 keeps the sign of a zero `x` in the result.
    mul_add(mul_add(square, first, 0.0), polynomial(square, &ROWS[usize::from(cosine)].0), first)
}

#[inline]
pub(super) fn tanh(x: F) -> F {
    let grown = exp_m1_wide(2.0 * at_most(x.abs(), 20.0));
    let tanh = grown.over(grown.plus(Pair::of(2.0))).rounded();
    if x.abs() < TINY { x } else { tanh.copysign(x) }
}

/// `erfc(x)` for `x` from 1 on. It need only be accurate enough for `1 - erfc(x)`.
#[inline]
fn rough_erfc(x: F) -> F {
    erfc_tail(x)
}
