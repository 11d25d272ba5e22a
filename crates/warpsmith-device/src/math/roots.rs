//! Cube roots and hypotenuses. `sqrt` is an instruction, and `rsqrt` differs between the types.

use super::*;

#[inline]
pub(crate) fn cbrt(x: F) -> F {
    let (normal, shift) = normalized(x.abs());
    let third = (exponent(normal) + shift).div_euclid(3);
    let removed = ((3 * third - shift) as Bits) << FRACTION_BITS;
    let cube = F::from_bits(normal.to_bits().wrapping_sub(removed));

    let inverse = rough_rcbrt(cube);
    let slope = inverse * inverse * (-1.0 / 3.0);
    // A step of Newton's method, which gains about 19 bits.
    let refine = |root: F| {
        let square = Pair::product(root, root);
        mul_add(mul_add(square.lo, root, mul_add(square.hi, root, -cube)), slope, root)
    };
    let root = refine(cube * (inverse * inverse));
    let root = if F::MANTISSA_DIGITS > 32 { refine(root) } else { root };
    if is_positive_normal(normal) { (root * two_to(third)).copysign(x) } else { x }
}

#[inline]
pub(crate) fn hypot(x: F, y: F) -> F {
    let (x, y) = (x.abs(), y.abs());
    let (large, small) = if x > y { (x, y) } else { (y, x) };
    let n = exponent(large).clamp(1 - BIAS, BIAS - 1);
    let (large, small) = (large * two_to(-n), small * two_to(-n));
    let length = sqrt(mul_add(large, large, small * small)) * two_to(n);
    if x == F::INFINITY || y == F::INFINITY { F::INFINITY } else { length }
}
