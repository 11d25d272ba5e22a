//! Bitwise logic and shifts.

use super::BITS;
use super::lane_types::Constant;
use crate::chain::LaneFn;
use crate::decode::{Decoded, Decoder};
use crate::registers::{Class, Slot};
use warpsmith_ptx::Type::*;

/// A [`LaneFn`] over predicates, which are whole masks.
macro_rules! masks {
    (|$($input:ident),*| $body:expr) => {
        lane_fn!(|registers, &[output, $($input,)* ..], mask| {
            $(let $input = registers.pred($input);)*
            registers.set_pred(output, mask, $body)
        })
    };
}

/// `and`, `or` or `xor` of two predicates.
pub(super) fn combine(operation: &str) -> LaneFn {
    match operation {
        "and" => masks!(|a, b| a & b),
        "or" => masks!(|a, b| a | b),
        _ => masks!(|a, b| a ^ b),
    }
}

pub(super) fn copy_predicate() -> LaneFn {
    masks!(|a| a)
}

fn not_predicate() -> LaneFn {
    masks!(|a| !a)
}

impl Decoder<'_, '_> {
    pub(crate) fn emit_not(&mut self, output: Slot, input: Slot) {
        self.emit_lanes(output, &[input], not_predicate());
    }
}

pub(super) fn bitwise(d: &mut Decoder) -> Decoded {
    if d.opcode == "cnot" {
        let ty = d.ty(BITS)?;
        return d.scalar(ty, &[ty], |[a, ..]| (a == 0).into());
    }
    let ty = d.ty(&[Pred, B16, B32, B64])?;
    let f = match (d.opcode, ty) {
        ("not", Pred) => not_predicate(),
        (operation, Pred) => combine(operation),
        ("not", B64) => lanes!(|a: u64| !a),
        ("not", _) => lanes!(|a: u32| !a),
        ("and", B64) => lanes!(|a: u64, b: u64| a & b),
        ("and", _) => lanes!(|a: u32, b: u32| a & b),
        ("or", B64) => lanes!(|a: u64, b: u64| a | b),
        ("or", _) => lanes!(|a: u32, b: u32| a | b),
        (_, B64) => lanes!(|a: u64, b: u64| a ^ b),
        _ => lanes!(|a: u32, b: u32| a ^ b),
    };
    d.lanes(ty, &[ty, ty][..if d.opcode == "not" { 1 } else { 2 }], f)
}

pub(super) fn lookup(d: &mut Decoder) -> Decoded {
    let ty = d.ty(&[B32])?;
    let f = |[a, b, c, table]: [u64; 4]| {
        let literal = |value: u64, set: u32| if set != 0 { value } else { !value };
        let rows = (0..8).filter(|row| table >> row & 1 != 0);
        rows.fold(0, |sum, row| {
            sum | literal(a, row & 4) & literal(b, row & 2) & literal(c, row & 1)
        })
    };
    let Some(operation) = d.one_of(&["or", "and"]) else { return d.scalar(ty, &[ty; 4], f) };
    // This form also tests the result against zero, and combines that with a predicate.
    let [to, inputs @ .., other] = d.operands::<6>()?;
    let inputs =
        inputs.iter().map(|input| Ok((d.input(input, ty)?, ty))).collect::<Decoded<_>>()?;
    let (other, nonzero) = (d.input(other, Pred)?, d.temporary(Class::Pred)?);
    let (output, Some(flag)) = d.output_pair(to, ty)? else { return Err("expected `d|p`".into()) };
    d.emit_scalar(output, inputs, Box::new(f));
    d.emit_lanes(nonzero, &[output], lanes!(|a: u32| a != 0));
    d.emit_lanes(flag, &[nonzero, other], combine(operation));
    Ok(())
}

pub(super) fn shift(d: &mut Decoder) -> Decoded {
    let left = d.opcode == "shl";
    let ty = d.ty(if left { BITS } else { &[B16, B32, B64, U16, U32, U64, S16, S32, S64] })?;
    let (output, inputs) = d.signature(ty, &[ty, U32])?;
    let (value, count) = (inputs[0].0, inputs[1].0);
    // Most shifts are by a constant, for which the host needs far fewer instructions.
    macro_rules! shift {
        (|$a:ident: $ty:ty, $n:ident| $body:expr) => {
            match count.constant {
                true => lanes!(|$a: $ty, count: Constant| {
                    let $n = count.0;
                    $body
                }),
                false => lanes!(|$a: $ty, $n: u32| $body),
            }
        };
    }
    let f = match ty {
        B64 if left => shift!(|a: u64, n| a.unbounded_shl(n)),
        _ if left => shift!(|a: u32, n| a.unbounded_shl(n)),
        S16 => shift!(|a: i16, n| i32::from(a) >> n.min(31)),
        S32 => shift!(|a: i32, n| a >> n.min(31)),
        S64 => shift!(|a: i64, n| a >> n.min(63)),
        B16 | U16 => shift!(|a: u16, n| u32::from(a).unbounded_shr(n)),
        B32 | U32 => shift!(|a: u32, n| a.unbounded_shr(n)),
        _ => shift!(|a: u64, n| a.unbounded_shr(n)),
    };
    d.emit_lanes(output, &[value, count], f);
    Ok(())
}

pub(super) fn funnel_shift(d: &mut Decoder) -> Decoded {
    /// The 32 bits that start at bit `n`, from 0 to 32, of the pair.
    #[inline(always)]
    fn window(low: u32, high: u32, n: u32) -> u32 {
        low.unbounded_shr(n) | high.unbounded_shl(32u32.wrapping_sub(n))
    }
    let ty = d.ty(&[B32])?;
    let f = match (d.required(&["l", "r"])?, d.required(&["wrap", "clamp"])?) {
        ("l", "wrap") => lanes!(|a: u32, b: u32, n: u32| window(a, b, 32 - n % 32)),
        ("l", _) => lanes!(|a: u32, b: u32, n: u32| window(a, b, 32 - n.min(32))),
        (_, "wrap") => lanes!(|a: u32, b: u32, n: u32| window(a, b, n % 32)),
        _ => lanes!(|a: u32, b: u32, n: u32| window(a, b, n.min(32))),
    };
    d.lanes(ty, &[ty; 3], f)
}
