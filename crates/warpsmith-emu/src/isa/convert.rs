//! `cvt`: conversions among integer and floating-point types.

use super::lanes::{extend, integer, saturate};
use super::rounding::{Format, NEAREST, Round, rectify, to_odd, to_whole, unit_interval};
use crate::chain::LaneFn;
use crate::decode::{Decoded, Decoder};
use crate::registers::Class;
use rustc_apfloat::{Float, ieee::Double};
use warpsmith_ptx::Type::{self, *};

const SINGLES: &[Type] = &[U8, U16, U32, U64, S8, S16, S32, S64, F16, Bf16, F32, F64];
const PAIRS: &[Type] = &[F16x2, Bf16x2, E4m3x2, E5m2x2];

pub(super) fn convert(d: &mut Decoder) -> Decoded {
    if d.flag("pack") {
        return pack(d);
    }
    let to = d.ty(&[SINGLES, PAIRS, &[Tf32]].concat())?;
    let from = d.ty(if PAIRS.contains(&to) { &[F32, F16x2, E4m3x2, E5m2x2] } else { SINGLES })?;
    let inputs = if PAIRS.contains(&to) && from == F32 { 2 } else { 1 };
    let (output, inputs) = d.signature(to, &[from; 2][..inputs])?;
    let ftz = (to == F32 || from == F32) && d.flag("ftz");
    let sat = d.flag("sat");
    // A GPU does not flush on the way to `f16`.
    let ftz_input = ftz && from == F32 && to != F16;
    let value = move |format: Format, bits| format.decode(format.flush(bits, ftz_input));
    let missing = "a rounding modifier is required";

    // Registers may be wider than their types, which the vector forms do not allow for.
    let simple = output.class == Class::of(to) && inputs[0].0.class == Class::of(from);
    let simple = |f: Option<LaneFn>| f.filter(|_| simple && !ftz && !sat);
    let (common, scalar): (_, Box<dyn super::lanes::Scalar>) =
        match (Format::of(to), Format::of(from)) {
            (None, None) => (
                simple(between_integers(to, from)),
                Box::new(
                    move |[a, ..]: [u64; 4]| {
                        if sat { saturate(integer(a, from), to) } else { extend(a, to) }
                    },
                ),
            ),
            (None, Some(source)) => {
                let round = d.integer_rounding().ok_or(missing)?;
                let nan = if from == F64 || to.bits() == 64 {
                    extend(1 << (to.bits() - 1), to)
                } else {
                    0
                };
                let common = match (to, from, round) {
                    (S32, F32, Round::TowardZero) => Some(lanes!(|a: f32| a as i32)),
                    (U32, F32, Round::TowardZero) => Some(lanes!(|a: f32| a as u32)),
                    _ => None,
                };
                let f = move |[a, ..]: [u64; 4]| match to_whole(value(source, a), round) {
                    whole if whole.is_nan() => nan,
                    whole => saturate(whole as i128, to),
                };
                (simple(common), Box::new(f))
            }
            (Some(target), None) => {
                let round = d.rounding().ok_or(missing)?;
                let f = move |[a, ..]: [u64; 4]| {
                    let value = from_integer(integer(a, from), target, round);
                    encode(to, target.encode(if sat { unit_interval(value) } else { value }, round))
                };
                (simple(to_nearest(to, from).filter(|_| round == NEAREST)), Box::new(f))
            }
            (Some(target), Some(source)) => {
                let whole = (to == from).then(|| d.integer_rounding()).flatten();
                let away = (to == Tf32 && d.flag("rna")).then_some(Round::NearestTiesToAway);
                let round = match away.or_else(|| d.rounding()) {
                    None if target.bits() < source.bits() => return Err(missing.into()),
                    round => round.unwrap_or(NEAREST),
                };
                let narrow = target.bits() < 32;
                let (relu, finite) = (narrow && d.flag("relu"), narrow && d.flag("satfinite"));
                if target.bits() == 8 && !finite {
                    return Err("`.satfinite` is required".into());
                }
                let one = move |bits: u64| {
                    let mut value = value(source, bits);
                    value = whole.map_or(value, |round| to_whole(value, round));
                    value = if sat { unit_interval(value) } else { value };
                    value = if relu { rectify(value) } else { value };
                    if value.is_nan() && from == F64 {
                        return target.narrow_nan(bits);
                    }
                    value = target.flush_result(value, round, ftz && to == F32);
                    let encode = if finite { Format::encode_finite } else { Format::encode };
                    encode(target, value, round)
                };
                let paired = PAIRS.contains(&to);
                let f = move |[a, b, ..]: [u64; 4]| match from {
                    _ if !paired => encode(to, one(a)),
                    F32 => one(a) << target.bits() | one(b),
                    _ => one(a >> source.bits()) << target.bits() | one(a),
                };
                let common = match whole {
                    Some(round) if to == F32 => Some(whole_f32(round)),
                    _ => to_nearest(to, from).filter(|_| round == NEAREST),
                };
                (simple(common), Box::new(f))
            }
        };
    match common {
        Some(f) => d.emit_lanes(output, &[inputs[0].0], f),
        None => d.emit_scalar(output, inputs, scalar),
    }
    Ok(())
}

/// A `.tf32` value sits in the top bits of its register.
fn encode(ty: Type, bits: u64) -> u64 {
    if ty == Tf32 { bits << 13 } else { bits }
}

/// An `f64` that rounds to `target` as `value` itself would.
fn from_integer(value: i128, target: Format, round: Round) -> f64 {
    if target == Format::F64 {
        return f64::from_bits(Double::from_i128_r(value, round).value.to_bits() as u64);
    }
    let nearest = value as f64;
    to_odd(nearest, (value - nearest as i128) as f64)
}

fn between_integers(to: Type, from: Type) -> Option<LaneFn> {
    Some(match (to, from) {
        (U64 | S64, U32) => lanes!(|a: u32| u64::from(a)),
        (U64 | S64, S32) => lanes!(|a: i32| i64::from(a)),
        (U32 | S32, U64 | S64) => lanes!(|a: u64| a as u32),
        (U32 | S32, U16) | (U16, U32 | S32) => lanes!(|a: u16| a),
        (U32 | S32, S16) | (S16, U32 | S32) => lanes!(|a: i16| a),
        _ => return None,
    })
}

fn to_nearest(to: Type, from: Type) -> Option<LaneFn> {
    Some(match (to, from) {
        (F32, U32) => lanes!(|a: u32| a as f32),
        (F32, S32) => lanes!(|a: i32| a as f32),
        (F32, U64) => lanes!(|a: u64| a as f32),
        (F32, F64) => lanes!(|a: f64| a as f32),
        (F64, U32) => lanes!(|a: u32| f64::from(a)),
        (F64, S32) => lanes!(|a: i32| f64::from(a)),
        (F64, U64) => lanes!(|a: u64| a as f64),
        (F64, F32) => lanes!(|a: f32| f64::from(a)),
        _ => return None,
    })
}

fn whole_f32(round: Round) -> LaneFn {
    match round {
        Round::TowardZero => lanes!(|a: f32| a.trunc()),
        Round::TowardNegative => lanes!(|a: f32| a.floor()),
        Round::TowardPositive => lanes!(|a: f32| a.ceil()),
        _ => lanes!(|a: f32| a.round_ties_even()),
    }
}

/// `cvt.pack`: saturates two integers and puts them side by side, below what fits of a third.
fn pack(d: &mut Decoder) -> Decoded {
    d.required(&["sat"])?;
    let (sign, bits) = d.required(&["u16", "s16", "u8", "s8", "u4", "s4", "u2", "s2"])?.split_at(1);
    let bits: u32 = bits.parse().unwrap_or(16);
    let min = if sign == "s" { -1 << (bits - 1) } else { 0 };
    d.ty(&[S32])?;
    let inputs: &[Type] = if bits == 16 { &[S32, S32] } else { &[S32, S32, d.ty(&[B32])?] };
    d.scalar(U32, inputs, move |[a, b, c, _]| {
        let field =
            |value| (value as i64).clamp(min, min + (1 << bits) - 1) as u64 & ((1 << bits) - 1);
        (c << bits | field(a)) << bits | field(b)
    })
}
