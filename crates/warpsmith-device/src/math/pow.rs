//! Real powers.

use super::*;

#[inline]
pub(crate) fn powf(x: F, y: F) -> F {
    let base = x.abs();
    let exponent = ln_wide(base).times_float(y);
    let (power, n) = exp_wide(exponent);
    let mut magnitude = scale(power.hi, n);
    if !(exponent.hi.abs() < EXP_LIMIT && base > 0.0 && base < F::INFINITY) {
        core::hint::cold_path();
        if x == 1.0 || y == 0.0 || (base == 1.0 && y.is_infinite()) {
            return 1.0;
        }
        // Only the sign of the logarithm matters here.
        magnitude = zero_or_infinity(F::INFINITY * (base - 1.0) * y);
    }
    if x.is_sign_positive() {
        magnitude
    } else if trunc(y) == y {
        negated_if(magnitude, 2.0 * trunc(0.5 * y) != y)
    } else if base == 0.0 || base == F::INFINITY {
        magnitude
    } else {
        F::NAN
    }
}
