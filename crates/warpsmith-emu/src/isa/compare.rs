//! Comparison and selection.

use super::lanes::integer;
use super::rounding::{Format, NEAREST};
use super::{HALVES, SCALARS, logic};
use crate::chain::LaneFn;
use crate::decode::{Decoded, Decoder};
use crate::registers::{Class, Slot};
use std::cmp::Ordering;
use warpsmith_ptx::Operand;
use warpsmith_ptx::Type::{self, *};

// A relation is the set of outcomes for which it holds.
const LESS: u8 = 1;
const EQUAL: u8 = 2;
const GREATER: u8 = 4;
const UNORDERED: u8 = 8;
const AT_MOST: u8 = LESS | EQUAL;

#[derive(Clone, Copy)]
struct Comparison {
    ty: Type,
    relation: u8,
    ftz: bool,
}

impl Comparison {
    fn decode(d: &mut Decoder) -> Decoded<Self> {
        let ty = d.ty(&[SCALARS, HALVES].concat())?;
        let float = Format::of(ty).is_some();
        let relation = d.modifier(|word| {
            let ordered = |word| match word {
                "eq" => Some(EQUAL),
                "ne" => Some(LESS | GREATER),
                _ if matches!(ty, B16 | B32 | B64) => None,
                "lt" => Some(LESS),
                "le" => Some(LESS | EQUAL),
                "gt" => Some(GREATER),
                "ge" => Some(GREATER | EQUAL),
                _ => None,
            };
            match (word, ty) {
                ("lo", U16 | U32 | U64) => ordered("lt"),
                ("ls", U16 | U32 | U64) => ordered("le"),
                ("hi", U16 | U32 | U64) => ordered("gt"),
                ("hs", U16 | U32 | U64) => ordered("ge"),
                ("num", _) if float => Some(LESS | EQUAL | GREATER),
                ("nan", _) if float => Some(UNORDERED),
                _ => match word.strip_suffix('u') {
                    Some(word) if float => Some(ordered(word)? | UNORDERED),
                    _ => ordered(word),
                },
            }
        });
        let relation = relation.ok_or("expected a comparison that suits the type")?;
        Ok(Self { ty, relation, ftz: float && ty != F64 && d.flag("ftz") })
    }

    fn is_pair(self) -> bool {
        matches!(self.ty, F16x2 | Bf16x2)
    }

    /// Compares the operands, or the halves of them that start at bit `shift`.
    fn emit(self, d: &mut Decoder, output: Slot, [a, b]: [Slot; 2], shift: u32) -> Decoded {
        let Self { ty, relation, ftz } = self;
        let format = Format::of(ty);
        let outcomes = LESS | EQUAL | GREATER | if format.is_some() { UNORDERED } else { 0 };
        // Swapping the operands and inverting the result reduces most relations to three.
        for (swap, invert) in [(false, false), (true, false), (false, true), (true, true)] {
            let wanted = if invert { relation ^ outcomes } else { relation };
            let mirrored =
                wanted & (EQUAL | UNORDERED) | (wanted & LESS) << 2 | (wanted & GREATER) >> 2;
            if let Some(f) =
                common(ty, if swap { mirrored } else { wanted }, invert).filter(|_| !ftz)
            {
                d.emit_lanes(output, &if swap { [b, a] } else { [a, b] }, f);
                return Ok(());
            }
        }
        let test = move |[a, b, ..]: [u64; 4]| {
            let order = match format {
                None => Some(integer(a, ty).cmp(&integer(b, ty))),
                Some(format) => {
                    let [a, b] = [a, b].map(|bits| format.decode(format.flush(bits >> shift, ftz)));
                    a.partial_cmp(&b)
                }
            };
            let outcome = match order {
                Some(Ordering::Less) => LESS,
                Some(Ordering::Equal) => EQUAL,
                Some(Ordering::Greater) => GREATER,
                None => UNORDERED,
            };
            u64::from(relation & outcome != 0)
        };
        d.emit_scalar(output, vec![(a, ty), (b, ty)], Box::new(test));
        Ok(())
    }

    /// Decodes `a, b` and any `.and c`, and sets each of `outputs` that is there. The second is
    /// the result for the high halves of a pair, and otherwise for the opposite relation.
    fn evaluate<'a>(self, d: &mut Decoder<'a, '_>, outputs: (Slot, Option<Slot>)) -> Decoded {
        let combine = d.one_of(&["and", "or", "xor"]).map(logic::combine);
        let (a, b, c): (_, _, Option<&'a Operand>) = match combine {
            Some(_) => d.operands().map(|[_, a, b, c]| (a, b, Some(c)))?,
            None => d.operands().map(|[_, a, b]| (a, b, None))?,
        };
        let inputs = [d.input(a, self.ty)?, d.input(b, self.ty)?];
        let c = c.map(|c| d.input(c, Pred)).transpose()?;
        if let ((output, None), None) = (outputs, c) {
            return self.emit(d, output, inputs, 0);
        }
        // The results go through temporaries, since `c` may also be a destination.
        let results = [d.temporary(Class::Pred)?, d.temporary(Class::Pred)?];
        self.emit(d, results[0], inputs, 0)?;
        if self.is_pair() {
            self.emit(d, results[1], inputs, 16)?;
        } else {
            d.emit_not(results[1], results[0]);
        }
        if let (Some(f), Some(c)) = (combine, c) {
            results.into_iter().for_each(|result| d.emit_lanes(result, &[result, c], f));
        }
        for (output, result) in std::iter::once(outputs.0).chain(outputs.1).zip(results) {
            d.emit_move(output, result);
        }
        Ok(())
    }
}

/// Vector code for a relation, or with `invert` for its opposite.
fn common(ty: Type, relation: u8, invert: bool) -> Option<LaneFn> {
    macro_rules! compare {
        ($ty:ty, $operator:tt) => {
            match invert {
                true => lanes!(|a: $ty, b: $ty| (a $operator b) ^ true),
                false => lanes!(|a: $ty, b: $ty| a $operator b),
            }
        };
    }
    Some(match (ty, relation) {
        (B16 | U16 | S16, EQUAL) => compare!(u16, ==),
        (B32 | U32 | S32, EQUAL) => compare!(u32, ==),
        (B64 | U64 | S64, EQUAL) => compare!(u64, ==),
        (U16, LESS) => compare!(u16, <),
        (S16, LESS) => compare!(i16, <),
        (U32, LESS) => compare!(u32, <),
        (S32, LESS) => compare!(i32, <),
        (U64, LESS) => compare!(u64, <),
        (S64, LESS) => compare!(i64, <),
        (F32, EQUAL) => compare!(f32, ==),
        (F32, LESS) => compare!(f32, <),
        (F32, AT_MOST) => compare!(f32, <=),
        (F64, EQUAL) => compare!(f64, ==),
        (F64, LESS) => compare!(f64, <),
        (F64, AT_MOST) => compare!(f64, <=),
        _ => return None,
    })
}

pub(super) fn set_predicate(d: &mut Decoder) -> Decoded {
    let comparison = Comparison::decode(d)?;
    let outputs = d.output_pair(d.operands.first().ok_or("expected operands")?, Pred)?;
    comparison.evaluate(d, outputs)
}

pub(super) fn set(d: &mut Decoder) -> Decoded {
    let ty = d.ty(&[U16, S16, U32, S32, F32, F16, F16x2, Bf16, Bf16x2])?;
    let comparison = Comparison::decode(d)?;
    let output = d.output(d.operands.first().ok_or("expected operands")?, ty)?;
    let (low, high) = (d.temporary(Class::Pred)?, d.temporary(Class::Pred)?);
    comparison.evaluate(d, (low, Some(high)))?;
    let truth = Format::of(ty).map_or(!0, |format| format.encode(1.0, NEAREST));
    let weights = if comparison.is_pair() { [truth & 0xFFFF, truth << 16] } else { [truth, 0] };
    let f = move |[low, high, ..]: [u64; 4]| (low * weights[0]) | (high * weights[1]);
    d.emit_scalar(output, vec![(low, Pred), (high, Pred)], Box::new(f));
    Ok(())
}

pub(super) fn select(d: &mut Decoder) -> Decoded {
    let ty = d.ty(SCALARS)?;
    let f = match Class::of(ty) {
        Class::Wide => lanes!(|a: u64, b: u64, c: bool| if c { a } else { b }),
        _ => lanes!(|a: u32, b: u32, c: bool| if c { a } else { b }),
    };
    d.lanes(ty, &[ty, ty, Pred], f)
}

pub(super) fn select_by_sign(d: &mut Decoder) -> Decoded {
    let (ty, by) = (d.ty(SCALARS)?, d.ty(&[S32, F32])?);
    let ftz = by == F32 && d.flag("ftz");
    d.scalar(ty, &[ty, ty, by], move |[a, b, c, _]| {
        let first = match by {
            F32 => Format::F32.decode(Format::F32.flush(c, ftz)) >= 0.0,
            _ => c as i64 >= 0,
        };
        if first { a } else { b }
    })
}
