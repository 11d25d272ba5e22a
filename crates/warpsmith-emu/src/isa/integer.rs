//! Integer arithmetic.

use super::INTEGERS;
use super::lanes::{extend, integer, saturate};
use crate::chain::LaneFn;
use crate::decode::{Decoded, Decoder};
use crate::registers::Class;
use warpsmith_ptx::Type::{self, *};

pub(super) fn arithmetic(d: &mut Decoder) -> Decoded {
    let opcode = d.opcode;
    if matches!(d.peek_type(), Some(U16x2 | S16x2)) || d.has("relu") {
        return packed(d);
    }
    let ty = d.ty(INTEGERS)?;
    let carry_out =
        matches!(opcode, "add" | "sub" | "mad" | "addc" | "subc" | "madc") && d.flag("cc");
    if carry_out || matches!(opcode, "addc" | "subc" | "madc") {
        return with_carry(d, ty, carry_out);
    }
    if matches!(opcode, "mul" | "mad") {
        return multiply(d, ty);
    }
    let saturating = ty == S32 && matches!(opcode, "add" | "sub") && d.flag("sat");
    if let Some(f) = common(opcode, ty).filter(|_| !saturating) {
        return d.lanes(ty, &[ty, ty], f);
    }
    let (inputs, f): (usize, fn(i128, i128, i128) -> i128) = match opcode {
        "add" => (2, |a, b, _| a + b),
        "sub" => (2, |a, b, _| a - b),
        "min" => (2, |a, b, _| a.min(b)),
        "max" => (2, |a, b, _| a.max(b)),
        // The ISA leaves division by zero unspecified, but it never traps.
        "div" => (2, |a, b, _| a.checked_div(b).unwrap_or(-1)),
        "rem" => (2, |a, b, _| a.checked_rem(b).unwrap_or(-1)),
        "abs" if ty.is_signed() => (1, |a, _, _| a.abs()),
        "neg" if ty.is_signed() => (1, |a, _, _| -a),
        "sad" => (3, |a, b, c| (a - b).abs() + c),
        _ => return Err("this type is not supported here".into()),
    };
    d.scalar(ty, &[ty; 3][..inputs], move |[a, b, c, _]| {
        let exact = f(integer(a, ty), integer(b, ty), integer(c, ty));
        if saturating { saturate(exact, ty) } else { exact as u64 }
    })
}

/// The two-operand forms that are worth vector code.
fn common(opcode: &str, ty: Type) -> Option<LaneFn> {
    Some(match (opcode, ty) {
        ("add", U64 | S64) => lanes!(|a: u64, b: u64| a.wrapping_add(b)),
        ("add", _) => lanes!(|a: u32, b: u32| a.wrapping_add(b)),
        ("sub", U64 | S64) => lanes!(|a: u64, b: u64| a.wrapping_sub(b)),
        ("sub", _) => lanes!(|a: u32, b: u32| a.wrapping_sub(b)),
        ("min", U32) => lanes!(|a: u32, b: u32| a.min(b)),
        ("min", S32) => lanes!(|a: i32, b: i32| a.min(b)),
        ("min", U64) => lanes!(|a: u64, b: u64| a.min(b)),
        ("max", U32) => lanes!(|a: u32, b: u32| a.max(b)),
        ("max", S32) => lanes!(|a: i32, b: i32| a.max(b)),
        ("max", U64) => lanes!(|a: u64, b: u64| a.max(b)),
        ("div", U32) => lanes!(|a: u32, b: u32| a.checked_div(b).unwrap_or(!0)),
        ("div", U64) => lanes!(|a: u64, b: u64| a.checked_div(b).unwrap_or(!0)),
        ("rem", U32) => lanes!(|a: u32, b: u32| a.checked_rem(b).unwrap_or(!0)),
        ("rem", U64) => lanes!(|a: u64, b: u64| a.checked_rem(b).unwrap_or(!0)),
        _ => return None,
    })
}

/// The whole product, or its upper half. Two `u64`s can wrap, which leaves the bits right.
fn product(a: u64, b: u64, ty: Type, high: bool) -> i128 {
    integer(a, ty).wrapping_mul(integer(b, ty)) >> if high { ty.bits() } else { 0 }
}

fn multiply(d: &mut Decoder, ty: Type) -> Decoded {
    let (part, add) = (d.required(&["lo", "hi", "wide"])?, d.opcode == "mad");
    let output = match (part, ty) {
        ("wide", U16) => U32,
        ("wide", S16) => S32,
        ("wide", U32) => U64,
        ("wide", S32) => S64,
        ("wide", _) => return Err("`.wide` needs a type of 16 or 32 bits".into()),
        _ => ty,
    };
    let inputs = &[ty, ty, output][..2 + usize::from(add)];
    let f = match (part, ty, add) {
        ("lo", U64 | S64, false) => lanes!(|a: u64, b: u64| a.wrapping_mul(b)),
        ("lo", _, false) => lanes!(|a: u32, b: u32| a.wrapping_mul(b)),
        ("lo", U64 | S64, true) => {
            lanes!(|a: u64, b: u64, c: u64| a.wrapping_mul(b).wrapping_add(c))
        }
        ("lo", _, true) => lanes!(|a: u32, b: u32, c: u32| a.wrapping_mul(b).wrapping_add(c)),
        ("hi", U32, false) => lanes!(|a: u32, b: u32| a.carrying_mul(b, 0).1),
        ("wide", U32, false) => lanes!(|a: u32, b: u32| u64::from(a).wrapping_mul(b.into())),
        ("wide", S32, false) => lanes!(|a: i32, b: i32| i64::from(a).wrapping_mul(b.into())),
        ("wide", U32, true) => {
            lanes!(|a: u32, b: u32, c: u64| u64::from(a).wrapping_mul(b.into()).wrapping_add(c))
        }
        _ => {
            let high = part == "hi";
            let saturating = add && high && ty == S32 && d.flag("sat");
            return d.scalar(output, inputs, move |[a, b, c, _]| {
                let exact = product(a, b, ty, high).wrapping_add(integer(c, output));
                if saturating { saturate(exact, ty) } else { exact as u64 }
            });
        }
    };
    d.lanes(output, inputs, f)
}

/// Additions, subtractions and multiply-adds that read or write the carry flag.
///
/// A subtraction adds the complement, so it sets the flag when it does not borrow. That shows when
/// an addition reads the flag, as in nvcc's 128-bit division.
fn with_carry(d: &mut Decoder, ty: Type, carry_out: bool) -> Decoded {
    let (carry_in, subtract) = (d.opcode.ends_with('c'), d.opcode.starts_with("sub"));
    let part = d.opcode.starts_with("mad").then(|| d.required(&["lo", "hi"])).transpose()?;
    let high = part.map(|part| part == "hi");
    let unsigned = match ty.bits() {
        32 => U32,
        64 => U64,
        _ => return Err("the carry flag needs a type of 32 or 64 bits".into()),
    };
    let (output, mut inputs) = d.signature(ty, &[ty; 3][..2 + usize::from(high.is_some())])?;
    let carry = d.carry()?;
    inputs.insert(0, (if carry_in { carry } else { d.immediate(Pred, subtract.into())? }, Pred));
    let exact = move |[carry, a, b, c]: [u64; 4]| {
        let (x, y) = high.map_or((a, b), |high| (product(a, b, ty, high) as u64, c));
        let y = if subtract { !y } else { y };
        i128::from(extend(x, unsigned)) + i128::from(extend(y, unsigned)) + i128::from(carry)
    };
    // The result may be one of the inputs, which the carry still needs.
    let result = d.temporary(Class::of(ty))?;
    d.emit_scalar(result, inputs.clone(), Box::new(move |inputs| exact(inputs) as u64));
    if carry_out {
        d.emit_scalar(carry, inputs, Box::new(move |inputs| (exact(inputs) >> ty.bits()) as u64));
    }
    d.emit_move(output, result);
    Ok(())
}

/// `add`, `min` and `max` on pairs of 16-bit integers, and `.relu`.
fn packed(d: &mut Decoder) -> Decoded {
    let ty = d.ty(&[U16x2, S16x2, S32])?;
    let f: fn(i128, i128) -> i128 = match d.opcode {
        "add" => |a, b| a + b,
        "min" => Ord::min,
        "max" => Ord::max,
        _ => return Err("this type is not supported here".into()),
    };
    let floor = if ty.is_signed() && d.opcode != "add" && d.flag("relu") { 0 } else { i128::MIN };
    let element = match ty {
        U16x2 => U16,
        S16x2 => S16,
        _ => S32,
    };
    d.scalar(ty, &[ty, ty], move |[a, b, ..]| {
        let part = |shift: u32| {
            let [a, b] = [a, b].map(|value| integer(extend(value >> shift, element), element));
            f(a, b).max(floor) as u64
        };
        if ty == S32 { part(0) } else { part(0) & 0xFFFF | part(16) << 16 }
    })
}

pub(super) fn multiply_24(d: &mut Decoder) -> Decoded {
    let (ty, add) = (d.ty(&[U32, S32])?, d.opcode == "mad24");
    let high = d.required(&["lo", "hi"])? == "hi";
    let saturating = add && high && ty == S32 && d.flag("sat");
    d.scalar(ty, &[ty; 3][..2 + usize::from(add)], move |[a, b, c, _]| {
        let [a, b] = [a, b].map(|value| integer(extend(value << 8, ty), ty) >> 8);
        let exact = ((a * b) >> if high { 16 } else { 0 }) + integer(c, ty);
        if saturating { saturate(exact, ty) } else { exact as u64 }
    })
}

pub(super) fn dot_product(d: &mut Decoder) -> Decoded {
    let (left, right) = (d.ty(&[U32, S32])?, d.ty(&[U32, S32])?);
    let byte = |ty: Type| if ty.is_signed() { S8 } else { U8 };
    let (element, skipped) = match d.opcode {
        "dp4a" => (byte(left), 0),
        _ => {
            let high = d.required(&["lo", "hi"])? == "hi";
            (if left.is_signed() { S16 } else { U16 }, if high { 16 } else { 0 })
        }
    };
    d.scalar(B32, &[B32; 3], move |[a, b, c, _]| {
        (0..32 / element.bits()).fold(c, |sum, index| {
            let a = extend(a >> (index * element.bits()), element);
            sum.wrapping_add(a.wrapping_mul(extend(b >> (skipped + 8 * index), byte(right))))
        })
    })
}
