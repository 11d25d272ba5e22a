//! Arithmetic with about twice the precision of `F`.

use super::*;

/// The unevaluated sum of a float and a much smaller one.
#[derive(Clone, Copy)]
pub(crate) struct Pair {
    pub(crate) hi: F,
    pub(crate) lo: F,
}

impl Pair {
    /// Widens one float. The low part is -0.0, since adding that changes nothing and the optimiser
    /// drops the addition.
    #[inline]
    pub(crate) fn of(hi: F) -> Self {
        Self { hi, lo: -0.0 }
    }

    /// The exact sum of two floats (the 2Sum algorithm).
    #[inline]
    pub(crate) fn sum(a: F, b: F) -> Self {
        let hi = a + b;
        let b_part = hi - a;
        Self { hi, lo: (a - (hi - b_part)) + (b - b_part) }
    }

    /// The sum of two floats (Fast2Sum). It is exact if `large` is zero or has at least the
    /// exponent of `small`.
    #[inline]
    pub(crate) fn ordered_sum(large: F, small: F) -> Self {
        let hi = large + small;
        Self { hi, lo: small - (hi - large) }
    }

    /// The product of two floats, which is exact unless it underflows.
    #[inline]
    pub(crate) fn product(a: F, b: F) -> Self {
        let hi = a * b;
        Self { hi, lo: mul_add(a, b, -hi) }
    }

    #[inline]
    pub(crate) fn plus(self, other: Self) -> Self {
        let Self { hi, lo } = Self::sum(self.hi, other.hi);
        Self { hi, lo: lo + (self.lo + other.lo) }
    }

    #[inline]
    pub(crate) fn times(self, other: Self) -> Self {
        let Self { hi, lo } = Self::product(self.hi, other.hi);
        Self { hi, lo: mul_add(self.hi, other.lo, mul_add(self.lo, other.hi, lo)) }
    }

    #[inline]
    pub(crate) fn times_float(self, factor: F) -> Self {
        let Self { hi, lo } = Self::product(self.hi, factor);
        Self { hi, lo: mul_add(self.lo, factor, lo) }
    }

    #[inline]
    pub(crate) fn times_power_of_two(self, factor: F) -> Self {
        Self { hi: self.hi * factor, lo: self.lo * factor }
    }

    /// The quotient. The divisor and its reciprocal must be normal.
    #[inline]
    pub(crate) fn over(self, divisor: Self) -> Self {
        let inverse = recip(divisor.hi);
        let hi = self.hi * inverse;
        let rest = mul_add(-hi, divisor.lo, mul_add(-hi, divisor.hi, self.hi) + self.lo);
        Self { hi, lo: rest * inverse }
    }

    #[inline]
    pub(crate) fn rounded(self) -> F {
        self.hi + self.lo
    }
}
