//! The reference for `f64`, in 192 bits.

use std::cell::RefCell;

use astro_float_num::{BigFloat, Consts, RoundingMode};
use math_kernels::Function::{self, *};

use crate::native;

const BITS: usize = 192;
const ANY: RoundingMode = RoundingMode::None;

thread_local! {
    static CONSTANTS: RefCell<Consts> = RefCell::new(Consts::new().expect("memory for constants"));
}

/// The error of `got` in ulps. A wrong NaN or sign counts as infinite.
pub(crate) fn error(function: Function, row: [f64; 3], got: f64) -> f64 {
    let rough = native(function, row);
    if got.is_nan() || rough.is_nan() {
        return if got.is_nan() == rough.is_nan() { 0.0 } else { f64::INFINITY };
    } else if got.is_sign_negative() != rough.is_sign_negative() {
        return f64::INFINITY;
    }
    let [x, y, _] = row;
    let is_ordinary = |x: f64| x.is_finite() && x != 0.0;
    let is_flat = match function {
        Tanh | Erf => x.abs() > 50.0,
        ExpM1 | Erfc => x < -50.0,
        _ => false,
    };
    let is_special =
        !is_ordinary(rough) || !is_ordinary(x) || !(function.is_unary() || is_ordinary(y));
    let (whole, fraction) = if is_special || is_flat {
        (rough.abs().to_bits(), 0.0)
    } else {
        position(&CONSTANTS.with_borrow_mut(|constants| exact(function, x, y, constants)))
    };
    (got.abs().to_bits().wrapping_sub(whole) as i64 as f64 - fraction).abs()
}

/// The bits of the float at or below `|x|`, and how far `|x|` is on the way to the next.
fn position(x: &BigFloat) -> (u64, f64) {
    let (Some([.., low, high]), Some(exponent)) = (x.mantissa_digits(), x.exponent()) else {
        panic!("the reference is {x}");
    };
    // As a float's bits, with 64 more after the point.
    let mantissa = (u128::from(*high) << 64 | u128::from(*low)) >> 11;
    let fixed = match exponent + 1021 {
        field @ 0.. => mantissa + ((field as u128) << 116),
        below => mantissa.checked_shr(below.unsigned_abs()).unwrap_or(0),
    };
    ((fixed >> 64) as u64, fixed as u64 as f64 / 2.0_f64.powi(64))
}

fn big(x: f64) -> BigFloat {
    // `from_f64` halves subnormals.
    if x.is_subnormal() {
        return big(x * 2.0_f64.powi(64)).mul(&big(2.0_f64.powi(-64)), BITS, ANY);
    }
    BigFloat::from_f64(x, BITS)
}

/// Right but for its sign.
fn exact(function: Function, first: f64, second: f64, c: &mut Consts) -> BigFloat {
    let (x, y, one) = (big(first), big(second), big(1.0));
    match function {
        Rsqrt => x.sqrt(BITS, ANY).reciprocal(BITS, ANY),
        Cbrt => x.abs().ln(BITS, ANY, c).div(&big(3.0), BITS, ANY).exp(BITS, ANY, c),
        Hypot => x.mul(&x, BITS, ANY).add(&y.mul(&y, BITS, ANY), BITS, ANY).sqrt(BITS, ANY),
        Powf => x.abs().ln(BITS, ANY, c).mul(&y, BITS, ANY).exp(BITS, ANY, c),
        Exp => x.exp(BITS, ANY, c),
        Exp2 => x.mul(&c.ln_2(BITS, ANY), BITS, ANY).exp(BITS, ANY, c),
        ExpM1 | Ln1p if first.abs() < 1e-25 => x,
        ExpM1 => x.exp(BITS, ANY, c).sub(&one, BITS, ANY),
        Ln => x.ln(BITS, ANY, c),
        Ln1p => x.add(&one, BITS, ANY).ln(BITS, ANY, c),
        Log => x.ln(BITS, ANY, c).div(&y.ln(BITS, ANY, c), BITS, ANY),
        Log2 => x.ln(BITS, ANY, c).div(&c.ln_2(BITS, ANY), BITS, ANY),
        Log10 => x.ln(BITS, ANY, c).div(&c.ln_10(BITS, ANY), BITS, ANY),
        Sin | PairedSin => x.sin(BITS, ANY, c),
        Cos | PairedCos => x.cos(BITS, ANY, c),
        Tan => x.tan(BITS, ANY, c),
        Asin => x.asin(BITS, ANY, c),
        Acos => x.acos(BITS, ANY, c),
        Atan => x.atan(BITS, ANY, c),
        Atan2 => {
            let angle = x.div(&y, BITS, ANY).abs().atan(BITS, ANY, c);
            if second < 0.0 { c.pi(BITS, ANY).sub(&angle, BITS, ANY) } else { angle }
        }
        Sinh => x.sinh(BITS, ANY, c),
        Cosh => x.cosh(BITS, ANY, c),
        Tanh => x.tanh(BITS, ANY, c),
        Asinh => x.asinh(BITS, ANY, c),
        Acosh => x.acosh(BITS, ANY, c),
        Atanh => x.atanh(BITS, ANY, c),
        Erf => erf_and_erfc(first.abs(), c).0,
        Erfc if first < 0.0 => erf_and_erfc(-first, c).0.add(&one, BITS, ANY),
        Erfc => erf_and_erfc(first, c).1,
        _ => unreachable!("{function:?} is compared with `std`"),
    }
}

/// By the power series below 4, and by Laplace's continued fraction above.
fn erf_and_erfc(argument: f64, c: &mut Consts) -> (BigFloat, BigFloat) {
    let (x, one) = (big(argument), big(1.0));
    let square = x.mul(&x, BITS, ANY);
    let bell = square.neg().exp(BITS, ANY, c).div(&c.pi(BITS, ANY).sqrt(BITS, ANY), BITS, ANY);
    let terms = (1..100).rev().map(f64::from);
    if argument < 4.0 {
        let series = terms.fold(one.clone(), |sum, n| {
            sum.mul(&square, BITS, ANY).div(&big(n + 0.5), BITS, ANY).add(&one, BITS, ANY)
        });
        let erf = bell.mul(&big(2.0 * argument), BITS, ANY).mul(&series, BITS, ANY);
        (erf.clone(), one.sub(&erf, BITS, ANY))
    } else {
        let fraction =
            terms.fold(x.clone(), |rest, n| big(n / 2.0).div(&rest, BITS, ANY).add(&x, BITS, ANY));
        let erfc = bell.div(&fraction, BITS, ANY);
        (one.sub(&erfc, BITS, ANY), erfc)
    }
}
