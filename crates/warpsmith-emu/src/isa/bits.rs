//! Bit counts, bit fields and byte permutation.

use crate::decode::{Decoded, Decoder};
use warpsmith_ptx::Type::*;

const NOT_FOUND: u64 = 0xFFFF_FFFF;

fn ones(count: u64) -> u64 {
    !u64::MAX.unbounded_shl(count.min(64) as u32)
}

pub(super) fn count_or_reverse(d: &mut Decoder) -> Decoded {
    let ty = d.ty(&[B32, B64])?;
    let unused = 64 - ty.bits();
    match d.opcode {
        "popc" => d.scalar(U32, &[ty], |[a, ..]| a.count_ones().into()),
        "clz" => d.scalar(U32, &[ty], move |[a, ..]| (a.leading_zeros() - unused).into()),
        _ => d.scalar(ty, &[ty], move |[a, ..]| a.reverse_bits() >> unused),
    }
}

pub(super) fn find_top(d: &mut Decoder) -> Decoded {
    let (ty, as_shift) = (d.ty(&[U32, U64, S32, S64])?, d.flag("shiftamt"));
    d.scalar(U32, &[ty], move |[a, ..]| {
        let magnitude = if ty.is_signed() && (a as i64) < 0 { !a } else { a };
        let place = |top| if as_shift { ty.bits() - 1 - top } else { top };
        magnitude.checked_ilog2().map_or(NOT_FOUND, |top| place(top).into())
    })
}

pub(super) fn find_nth(d: &mut Decoder) -> Decoded {
    let ty = d.ty(&[B32])?;
    d.scalar(ty, &[ty, U32, S32], |[mask, base, offset, _]| {
        let offset = offset as i64;
        let walk = (0..if offset == 0 { 1 } else { 32 }).map(|n| base as i64 + n * offset.signum());
        let mut set = walk.take_while(|at| (0..32).contains(at)).filter(|at| mask >> at & 1 != 0);
        set.nth(offset.unsigned_abs().saturating_sub(1) as usize).map_or(NOT_FOUND, |at| at as u64)
    })
}

pub(super) fn extract(d: &mut Decoder) -> Decoded {
    let ty = d.ty(&[U32, U64, S32, S64])?;
    d.scalar(ty, &[ty, U32, U32], move |[a, start, len, _]| {
        let (start, len) = (start & 0xFF, len & 0xFF);
        if !ty.is_signed() || len == 0 {
            return a.unbounded_shr(start as u32) & ones(len);
        }
        let unused = 64 - len.min(64);
        ((a as i64 >> start.min(63)) << unused >> unused) as u64
    })
}

pub(super) fn insert(d: &mut Decoder) -> Decoded {
    let ty = d.ty(&[B32, B64])?;
    d.scalar(ty, &[ty, ty, U32, U32], |[field, into, start, len]| {
        let place = |bits: u64| bits.unbounded_shl(start as u32 & 0xFF);
        let mask = place(ones(len & 0xFF));
        into & !mask | place(field) & mask
    })
}

/// Takes `.clamp` or `.wrap`, as a function that brings a bit count into range.
fn limit(d: &mut Decoder) -> Decoded<fn(u64) -> u64> {
    Ok(if d.required(&["clamp", "wrap"])? == "clamp" { |n| n.min(32) } else { |n| n % 32 })
}

pub(super) fn extend_field(d: &mut Decoder) -> Decoded {
    let (ty, limit) = (d.ty(&[U32, S32])?, limit(d)?);
    d.scalar(ty, &[ty, U32], move |[a, len, ..]| {
        let mask = ones(limit(len));
        let negative = ty.is_signed() && a & (mask ^ mask >> 1) != 0;
        if negative { a | !mask } else { a & mask }
    })
}

pub(super) fn mask(d: &mut Decoder) -> Decoded {
    let (ty, limit) = (d.ty(&[B32])?, limit(d)?);
    d.scalar(ty, &[U32, U32], move |[start, len, ..]| ones(limit(len)) << limit(start))
}

pub(super) fn permute(d: &mut Decoder) -> Decoded {
    let ty = d.ty(&[B32])?;
    // A mode is a choice among four selectors.
    let selectors = d.one_of(&["f4e", "b4e", "rc8", "ecl", "ecr", "rc16"]).map(|mode| match mode {
        "f4e" => [0x3210, 0x4321, 0x5432, 0x6543],
        "b4e" => [0x5670, 0x6701, 0x7012, 0x0123],
        "rc8" => [0x0000, 0x1111, 0x2222, 0x3333],
        "ecl" => [0x3210, 0x3211, 0x3222, 0x3333],
        "ecr" => [0x0000, 0x1110, 0x2210, 0x3210],
        _ => [0x1010, 0x3232, 0x1010, 0x3232],
    });
    d.scalar(ty, &[ty; 3], move |[a, b, c, _]| {
        let (bytes, selector) = (b << 32 | a, selectors.map_or(c, |table| table[c as usize % 4]));
        let picked = [0, 4, 8, 12].map(|shift| {
            let byte = (bytes >> (8 * (selector >> shift & 7))) as i8;
            (if selector >> shift & 8 != 0 { byte >> 7 } else { byte }) as u8
        });
        u32::from_le_bytes(picked).into()
    })
}
