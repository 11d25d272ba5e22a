//! Single- and double-precision arithmetic.
//!
//! The `.approx` forms give the host's result, which is within the error that the ISA allows but
//! need not match a GPU's bits.

use super::rounding::{Format, NEAREST, Round, unit_interval};
use crate::chain::LaneFn;
use crate::decode::{Decoded, Decoder};
use rustc_apfloat::ieee::{Double, Quad, Single};
use rustc_apfloat::{Float, FloatConvert};
use warpsmith_ptx::Type::{self, *};

fn format(ty: Type) -> Format {
    if ty == F32 { Format::F32 } else { Format::F64 }
}

pub(super) fn arithmetic(d: &mut Decoder) -> Decoded {
    let ty = d.ty(&[F32, F64])?;
    let (opcode, single) = (if d.opcode == "mad" { "fma" } else { d.opcode }, ty == F32);
    let missing = || String::from("a rounding modifier or `.approx` is required");
    let (inputs, round) = match opcode {
        "add" | "sub" | "mul" => (2, d.rounding().unwrap_or(NEAREST)),
        "fma" => (3, d.rounding().ok_or_else(missing)?),
        "min" | "max" => return min_max(d, ty),
        "abs" | "neg" => (1, NEAREST),
        "div" if single && d.flag("approx") => return approximate_divide(d),
        "div" if single && d.flag("full") => (2, NEAREST),
        "div" => (2, d.rounding().ok_or_else(missing)?),
        "rcp" | "sqrt" if !d.has("approx") => (1, d.rounding().ok_or_else(missing)?),
        _ if single || matches!(opcode, "rcp" | "rsqrt") => {
            d.required(&["approx"])?;
            if !single && d.flag("ftz") {
                return upper_half(d);
            }
            (1, NEAREST)
        }
        _ => return Err("this type is not supported here".into()),
    };
    let inputs = &[ty; 3][..inputs];
    let ftz = single && d.flag("ftz");
    let sat = single && matches!(opcode, "add" | "sub" | "mul" | "fma") && d.flag("sat");
    if let Some(f) = common(opcode, ty, ftz).filter(|_| round == NEAREST && !sat) {
        return d.lanes(ty, inputs, f);
    }
    let format = format(ty);
    let rounded = if single { rounded::<Single>(opcode) } else { rounded::<Double>(opcode) };
    let unary: fn(f64) -> f64 = match opcode {
        "abs" => f64::abs,
        "neg" => |a| -a,
        "rsqrt" => |a| a.sqrt().recip(),
        "sin" => f64::sin,
        "cos" => f64::cos,
        "lg2" => f64::log2,
        "ex2" => f64::exp2,
        "tanh" => f64::tanh,
        _ => f64::sqrt,
    };
    let (root, wide) = (opcode == "sqrt", self::rounded::<Double>(opcode));
    d.scalar(ty, inputs, move |[a, b, c, _]| {
        let [a, b, c] = [a, b, c].map(|bits| format.flush(bits, ftz));
        let value = match rounded {
            Some(_) if ftz && let Some(value) = tiny_result([a, b, c], wide, round) => value,
            Some(f) => format.decode(f([a, b, c], round)),
            None if root => square_root(format.decode(a), format, round),
            None => unary(format.decode(a)),
        };
        format.flush(format.encode(if sat { unit_interval(value) } else { value }, NEAREST), ftz)
    })
}

#[inline(always)]
fn flush(value: f32) -> f32 {
    if value.abs() < f32::MIN_POSITIVE { 0f32.copysign(value) } else { value }
}

/// In `f64`, `abs` and `neg` make a NaN quiet and leave its sign.
#[inline(always)]
fn unless_nan(input: f64, result: f64) -> u64 {
    if input.is_nan() { input.to_bits() | 1 << 51 } else { result.to_bits() }
}

/// Applies `.ftz` to a result. A GPU rounds as if exponents had no bound, and then flushes.
/// `quadruple` shows that rounding: it is four times the result, rounded as a normal number.
#[inline(always)]
fn flush_result(value: f32, quadruple: f32) -> f32 {
    flush(if quadruple.abs() < 4.0 * f32::MIN_POSITIVE { 0f32.copysign(value) } else { value })
}

/// As [`flush_result`] in any rounding mode: zero if the operation on these `f32`s is flushed.
/// Rounding in `f64` first moves no result of these operations across the threshold.
fn tiny_result(inputs: [u64; 3], wide: Option<Rounded>, round: Round) -> Option<f64> {
    let value = f64::from_bits(wide?(inputs.map(|bits| Format::F32.decode(bits).to_bits()), round));
    Some(Format::F32.flush_result(value, round, true)).filter(|&value| value == 0.0)
}

/// `rcp` and `rsqrt` with `.approx.ftz.f64` read and write only the upper 32 bits.
fn upper_half(d: &mut Decoder) -> Decoded {
    const UPPER: u64 = !0 << 32;
    let root = d.opcode == "rsqrt";
    d.scalar(F64, &[F64], move |[a, ..]| {
        let a = f64::from_bits(Format::F64.flush(a & UPPER, true));
        let result = if root { a.sqrt() } else { a }.recip();
        UPPER & if result.is_nan() { !0 >> 1 } else { Format::F64.flush(result.to_bits(), true) }
    })
}

/// The forms that round to nearest and are worth vector code.
fn common(opcode: &str, ty: Type, ftz: bool) -> Option<LaneFn> {
    macro_rules! for_type {
        ($float:ty) => {
            match opcode {
                "add" => lanes!(|a: $float, b: $float| a + b),
                "sub" => lanes!(|a: $float, b: $float| a - b),
                "mul" => lanes!(|a: $float, b: $float| a * b),
                "div" => lanes!(|a: $float, b: $float| a / b),
                "fma" => lanes!(|a: $float, b: $float, c: $float| a.mul_add(b, c)),
                "rcp" => lanes!(|a: $float| a.recip()),
                "sqrt" => lanes!(|a: $float| a.sqrt()),
                "rsqrt" => lanes!(|a: $float| a.sqrt().recip()),
                "abs" => lanes!(|a: $float| a.abs()),
                "neg" => lanes!(|a: $float| -a),
                _ => return None,
            }
        };
    }
    Some(match (ty, ftz, opcode) {
        (F32, false, _) => for_type!(f32),
        (F64, _, "abs") => lanes!(|a: f64| unless_nan(a, a.abs())),
        (F64, _, "neg") => lanes!(|a: f64| unless_nan(a, -a)),
        (_, false, _) => for_type!(f64),
        (F32, _, "add") => lanes!(|a: f32, b: f32| flush(flush(a) + flush(b))),
        (F32, _, "sub") => lanes!(|a: f32, b: f32| flush(flush(a) - flush(b))),
        (F32, _, "mul") => lanes!(|a: f32, b: f32| {
            let (a, b) = (flush(a), flush(b));
            flush_result(a * b, 4.0 * a * b)
        }),
        (F32, _, "fma") => {
            lanes!(|a: f32, b: f32, c: f32| {
                let (a, b, c) = (flush(a), flush(b), flush(c));
                flush_result(a.mul_add(b, c), (4.0 * a).mul_add(b, 4.0 * c))
            })
        }
        (F32, _, "rcp") => lanes!(|a: f32| flush(flush(a).recip())),
        (F32, _, "rsqrt") => lanes!(|a: f32| flush(a).sqrt().recip()),
        _ => return None,
    })
}

type Rounded = fn([u64; 3], Round) -> u64;

/// The basic operations in any rounding mode, in software.
fn rounded<F: Float>(opcode: &str) -> Option<Rounded> {
    macro_rules! soft {
        (|$($input:ident),*; $round:ident| $body:expr) => {
            |inputs, $round| {
                let [$($input,)* ..] = inputs.map(|bits| F::from_bits(bits.into()));
                $body.value.to_bits() as u64
            }
        };
    }
    Some(match opcode {
        "add" => soft!(|a, b; round| a.add_r(b, round)),
        "sub" => soft!(|a, b; round| a.sub_r(b, round)),
        "mul" => soft!(|a, b; round| a.mul_r(b, round)),
        "div" => soft!(|a, b; round| a.div_r(b, round)),
        "fma" => soft!(|a, b, c; round| a.mul_add_r(b, c, round)),
        "rcp" => soft!(|a; round| F::from_u128(1).value.div_r(a, round)),
        _ => return None,
    })
}

/// Rounds to nearest, then steps to a neighbour if the square shows that the mode wants it.
fn square_root(value: f64, format: Format, round: Round) -> f64 {
    let nearest = format.encode(value.sqrt(), NEAREST);
    let exact =
        |x: f64| -> Quad { Double::from_bits(x.to_bits().into()).convert(&mut false).value };
    let root = exact(format.decode(nearest));
    let square = (root * root).value;
    format.decode(match round {
        Round::TowardZero | Round::TowardNegative if square > exact(value) => nearest - 1,
        Round::TowardPositive if square < exact(value) => nearest + 1,
        _ => nearest,
    })
}

/// `div.approx` multiplies by a reciprocal that is flushed to zero for the largest divisors.
fn approximate_divide(d: &mut Decoder) -> Decoded {
    #[inline(always)]
    fn divide(a: f32, b: f32) -> f32 {
        if b.abs() > f32::MIN_POSITIVE.recip() { a * 0f32.copysign(b) } else { a / b }
    }
    let f = match d.flag("ftz") {
        true => lanes!(|a: f32, b: f32| {
            let (a, b) = (flush(a), flush(b));
            flush_result(divide(a, b), divide(4.0 * a, b))
        }),
        false => lanes!(|a: f32, b: f32| divide(a, b)),
    };
    d.lanes(F32, &[F32; 2], f)
}

/// The modifiers of `min` and `max`, which the half-precision forms share.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Extremum {
    pub(super) max: bool,
    ftz: bool,
    propagate_nan: bool,
    xor_sign: bool,
}

impl Extremum {
    pub(super) fn plain(max: bool) -> Self {
        Self { max, ..Self::default() }
    }

    pub(super) fn decode(d: &mut Decoder) -> Decoded<Self> {
        let xor_sign = d.flag("xorsign") && d.required(&["abs"]).map(|_| true)?;
        Ok(Self {
            max: d.opcode == "max",
            ftz: d.flag("ftz"),
            propagate_nan: d.flag("NaN"),
            xor_sign,
        })
    }

    pub(super) fn apply(self, format: Format, a: u64, b: u64) -> u64 {
        let sign = if self.xor_sign { format.sign() } else { 0 };
        let [x, y] = [a, b].map(|bits| format.decode(format.flush(bits & !sign, self.ftz)));
        let value = match (x.is_nan(), y.is_nan()) {
            (false, false) if x.total_cmp(&y).is_gt() == self.max => x,
            (false, true) if !self.propagate_nan => x,
            (_, false) if !(x.is_nan() && self.propagate_nan) => y,
            _ => return format.encode(f64::NAN, NEAREST),
        };
        format.encode(value, NEAREST) | (a ^ b) & sign
    }
}

fn min_max(d: &mut Decoder, ty: Type) -> Decoded {
    let how = if ty == F32 { Extremum::decode(d)? } else { Extremum::plain(d.opcode == "max") };
    // Equal operands may be zeros of either sign, of which the negative one is the lesser.
    let f = match how.max {
        _ if ty == F64 || how != Extremum::plain(how.max) => {
            return d.scalar(ty, &[ty; 2], move |[a, b, ..]| how.apply(format(ty), a, b));
        }
        true => lanes!(|a: f32, b: f32| match a == b {
            true => a.to_bits() & b.to_bits(),
            false => a.max(b).to_bits(),
        }),
        false => lanes!(|a: f32, b: f32| match a == b {
            true => a.to_bits() | b.to_bits(),
            false => a.min(b).to_bits(),
        }),
    };
    d.lanes(ty, &[ty; 2], f)
}

pub(super) fn test(d: &mut Decoder) -> Decoded {
    let ty = d.ty(&[F32, F64])?;
    let kinds = ["finite", "infinite", "number", "notanumber", "normal", "subnormal"];
    let test: fn(f64, bool) -> bool = match d.required(&kinds)? {
        "finite" => |value, _| value.is_finite(),
        "infinite" => |value, _| value.is_infinite(),
        "number" => |value, _| !value.is_nan(),
        "notanumber" => |value, _| value.is_nan(),
        // The ISA counts zeros as normal.
        "normal" => |value, subnormal| value.is_finite() && !subnormal,
        _ => |_, subnormal| subnormal,
    };
    let format = format(ty);
    d.scalar(Pred, &[ty], move |[a, ..]| test(format.decode(a), format.is_subnormal(a)).into())
}

pub(super) fn copy_sign(d: &mut Decoder) -> Decoded {
    let ty = d.ty(&[F32, F64])?;
    let sign = format(ty).sign();
    d.scalar(ty, &[ty; 2], move |[a, b, ..]| a & sign | b & !sign)
}
