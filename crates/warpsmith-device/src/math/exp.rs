//! Exponentials with extra precision. Plain `exp` and `exp2` differ between the types.

use super::*;

/// `(m, n)` with `exp(x) = m * 2ⁿ` and `m` between √½ and √2, for `x` within [`EXP_LIMIT`].
#[inline(always)] // Out of line, three values would be returned through the stack.
pub(crate) fn exp_wide(x: Pair) -> (Pair, i32) {
    let (n, whole) = nearest_integer(x.hi, LOG2_E.hi);
    let (exact, correction) = (mul_add(whole, -LN_2.hi, x.hi), mul_add(whole, -LN_2.lo, x.lo));
    let reduced = exact + correction;
    let linear = Pair::ordered_sum(1.0, exact);
    let rest = mul_add(reduced * reduced, polynomial(reduced, &EXP_M1), linear.lo + correction);
    (Pair::ordered_sum(linear.hi, rest), n)
}

/// `exp(x)` for `x` beyond [`EXP_LIMIT`], or NaN.
#[inline]
pub(crate) fn zero_or_infinity(x: F) -> F {
    if x < 0.0 { 0.0 } else { x + F::INFINITY }
}

/// `exp(x) - 1` with extra precision, for `x` from -50 to 50.
#[inline]
pub(crate) fn exp_m1_wide(x: F) -> Pair {
    let (power, n) = exp_wide(Pair::of(x));
    power.times_power_of_two(two_to(n)).plus(Pair::of(-1.0))
}

#[inline]
pub(crate) fn exp_m1(x: F) -> F {
    if x.abs() < 50.0 {
        return exp_m1_wide(x).rounded().copysign(x);
    }
    let (power, n) = exp_wide(Pair::of(at_most(x, EXP_LIMIT)));
    if x < 0.0 { -1.0 } else { scale(power.hi, n) }
}
