//! Range reduction: subtracts a multiple of π/2 from an angle.
//!
//! Each function returns the remainder, about π/4 at most, and the number of quarter turns, which
//! is right modulo 4.

use super::*;
use crate::math::coefficients::{QUARTER_PI, TWO_OVER_PI};

const TURNS_PER_RADIAN: F = core::f64::consts::FRAC_2_PI as F;

#[inline]
pub(crate) fn quarter_turns(x: F) -> (F, i32) {
    let (n, whole) = nearest_integer(x, TURNS_PER_RADIAN);
    let [a, b, c] = HALF_PI_PARTS;
    let rest = mul_add(whole, -c, mul_add(whole, -b, mul_add(whole, -a, x)));
    if is_huge(x) {
        let (rest, packed) = huge(x);
        return (rest, packed.to_bits() as i32);
    }
    (rest, n)
}

#[inline(always)] // Out of line, three values would be returned through the stack.
pub(crate) fn quarter_turns_wide(x: F) -> (Pair, i32) {
    if is_huge(x) {
        let (hi, lo) = huge(x);
        return (Pair { hi, lo }, lo.to_bits() as i32);
    }
    let (n, whole) = nearest_integer(x, TURNS_PER_RADIAN);
    let [a, b, c] = HALF_PI_PARTS;
    let Pair { hi, lo } = Pair::product(whole, -b).plus(Pair::of(mul_add(whole, -a, x)));
    (Pair::ordered_sum(hi, mul_add(whole, -c, lo)), n)
}

#[inline]
fn is_huge(x: F) -> bool {
    x.abs() >= ANGLE_LIMIT
}

/// Payne and Hanek's method: multiplies by only those bits of 2/π that matter modulo 4.
///
/// The result is a [`Pair`] with the count in the last two bits of its second part, because a
/// third value would be returned through the stack.
#[cold]
#[inline]
fn huge(x: F) -> (F, F) {
    if x.is_infinite() {
        return (F::NAN, 0.0);
    }
    let one = 1 << FRACTION_BITS;
    let mantissa = u128::from(x.to_bits() & (one - 1) | one);
    // The first bit of the window, times the mantissa's last, counts two quarter turns.
    let start = (exponent(x.abs()) + 62 - FRACTION_BITS as i32) as usize;
    let (first, shift) = (start / 64 % 17, start % 64);
    let product = |i: usize| {
        let (high, low) = (TWO_OVER_PI[first + i], TWO_OVER_PI[first + i + 1]);
        mantissa * u128::from(high << shift | low >> 1 >> (63 - shift))
    };
    // In units of 2⁻¹²⁶. No float is nearer than 2⁻⁶² to a whole number of quarter turns.
    let turns = (product(0) << 64).wrapping_add(product(1)).wrapping_add(product(2) >> 64);
    let fraction = (turns << 2) as i128;
    let count = (turns >> 126) as Bits + Bits::from(fraction < 0);

    let zeros = ((fraction.unsigned_abs() >> 64) as u64 | 1).leading_zeros();
    let leading = fraction.unsigned_abs() << zeros >> 64;
    let radians = ((leading * u128::from(QUARTER_PI)) >> 64) as i64;
    let unit = negated_if(two_to(-62 - zeros as i32), (fraction < 0) != (x < 0.0));
    let hi = radians as F;
    let lo = (radians - hi as i64) as F * unit;
    let count = if x < 0.0 { count.wrapping_neg() } else { count };
    (hi * unit, F::from_bits(lo.to_bits() & !3 | count & 3))
}
