//! Integer arithmetic, logic, bit fields and comparisons.

use crate::harness::expect;
use crate::values::*;

#[test]
fn arithmetic_matches_rust_in_every_type() {
    macro_rules! check {
        ($($ty:ty, $double:ty, $name:literal;)*) => {$(
            let op = |op: &str| format!("{op}.{}", $name);
            let high = |a: $ty, b: $ty| ((a as $double * b as $double) >> <$ty>::BITS) as $ty;
            binary(&op("add"), <$ty>::wrapping_add);
            binary(&op("sub"), <$ty>::wrapping_sub);
            binary(&op("mul.lo"), <$ty>::wrapping_mul);
            binary(&op("mul.hi"), high);
            binary(&op("min"), <$ty>::min);
            binary(&op("max"), <$ty>::max);
            binary(&op("div"), |a: $ty, b| if b == 0 { !0 } else { a.wrapping_div(b) });
            binary(&op("rem"), |a: $ty, b| if b == 0 { !0 } else { a.wrapping_rem(b) });
            binary(&op("shr"), <$ty>::unbounded_shr);
            ternary(&op("mad.lo"), |a: $ty, b, c| a.wrapping_mul(b).wrapping_add(c));
            ternary(&op("mad.hi"), |a, b, c| high(a, b).wrapping_add(c));
            ternary(&op("sad"), |a: $ty, b, c: $ty| c.wrapping_add(a.abs_diff(b) as $ty));
            predicate(&op("setp.eq"), |a: $ty, b| a == b);
            predicate(&op("setp.ne"), |a: $ty, b| a != b);
            predicate(&op("setp.lt"), |a: $ty, b| a < b);
            predicate(&op("setp.le"), |a: $ty, b| a <= b);
            predicate(&op("setp.gt"), |a: $ty, b| a > b);
            predicate(&op("setp.ge"), |a: $ty, b| a >= b);
        )*};
    }
    check! {
        u16, u32, "u16"; i16, i32, "s16";
        u32, u64, "u32"; i32, i64, "s32";
        u64, u128, "u64"; i64, i128, "s64";
    }
}

#[test]
fn widening_saturating_and_signed_forms() {
    binary("mul.wide.u16", |a: u16, b: u16| u32::from(a) * u32::from(b));
    binary("mul.wide.s16", |a: i16, b: i16| i32::from(a) * i32::from(b));
    binary("mul.wide.u32", |a: u32, b: u32| u64::from(a) * u64::from(b));
    binary("mul.wide.s32", |a: i32, b: i32| i64::from(a) * i64::from(b));
    ternary("mad.wide.s32", |a: i32, b: i32, c| (i64::from(a) * i64::from(b)).wrapping_add(c));
    binary("add.sat.s32", i32::saturating_add);
    binary("sub.sat.s32", i32::saturating_sub);
    binary("max.relu.s32", |a: i32, b| a.max(b).max(0));
    unary("abs.s16", i16::wrapping_abs);
    unary("neg.s64", i64::wrapping_neg);
    binary("mul24.lo.s32", |a: i32, b: i32| (a << 8 >> 8).wrapping_mul(b << 8 >> 8));
    example("mul24.hi.u32 %d, %a, %b", 32, [0xFF80_0000, 0x80_0000, 0], 1 << 30);
    example("add.u16x2 %d, %a, %b", 32, [0x0001_FFFF, 0x0002_0001, 0], 0x0003_0000);
    example("min.s16x2 %d, %a, %b", 32, [0x0001_FFFF, 0x0002_0001, 0], 0x0001_FFFF);
    ternary("dp4a.u32.s32", |a: u32, b: u32, c: i32| {
        let products = a.to_le_bytes().into_iter().zip(b.to_le_bytes());
        products.fold(c, |sum, (a, b)| sum.wrapping_add(i32::from(a) * i32::from(b as i8)))
    });
    let bytes = [0x00FF_0109, 0x0301_0504, 10];
    example("vabsdiff4.u32.u32.u32 %d, %a, %b, %c", 32, bytes, 0x03FE_0405);
    example("vabsdiff4.u32.s32.s32.add %d, %a, %b, %c", 32, bytes, 10 + 3 + 2 + 4 + 5);
    example("dp2a.hi.s32.u32 %d, %a, %b, %c", 32, [0x0003_FFFF, 0x0502_0909, 100], 100 - 2 + 15);
}

#[test]
fn carries_chain_across_words() {
    let halves = |code: &str| {
        format!(
            "mov.b64 {{%r0, %r1}}, %a; mov.b64 {{%r2, %r3}}, %b; {code}; mov.b64 %d, {{%r0, %r1}}"
        )
    };
    binary(&halves("add.cc.u32 %r0, %r0, %r2; addc.u32 %r1, %r1, %r3"), u64::wrapping_add);
    binary(&halves("sub.cc.s32 %r0, %r0, %r2; subc.s32 %r1, %r1, %r3"), u64::wrapping_sub);
    let code = "mad.lo.cc.u64 %d, %a, %b, %c; madc.hi.u64 %d, %a, %b, 0";
    ternary(code, |a: u64, b, c| a.carrying_mul(b, c).1);
    let code = "add.cc.u64 %d, %c, %c; addc.cc.u64 %d, %a, %b; addc.u64 %d, 0, 0";
    ternary(code, |a: u64, b, c: i64| u64::from(a.carrying_add(b, c < 0).1));
}

#[test]
fn logic_and_shifts_match_rust() {
    macro_rules! check {
        ($($ty:ty),*) => {$(
            let op = |op: &str| format!("{op}.b{}", <$ty>::BITS);
            binary(&op("and"), |a: $ty, b: $ty| a & b);
            binary(&op("or"), |a: $ty, b: $ty| a | b);
            binary(&op("xor"), |a: $ty, b: $ty| a ^ b);
            binary(&op("shl"), <$ty>::unbounded_shl);
            unary(&op("not"), |a: $ty| !a);
            unary(&op("cnot"), |a: $ty| <$ty>::from(a == 0));
        )*};
    }
    check!(u16, u32, u64);
    // The table is the function of 0xF0, 0xCC and 0xAA.
    ternary("lop3.b32 %d, %a, %b, %c, 0x1A", |a: u32, b: u32, c: u32| (a & b | c) ^ a);
    let pair = |low: u32, high: u32| u64::from(high) << 32 | u64::from(low);
    ternary("shf.l.wrap.b32", |a, b, n: u32| (pair(a, b) << (n % 32) >> 32) as u32);
    ternary("shf.l.clamp.b32", |a, b, n: u32| (pair(a, b) << n.min(32) >> 32) as u32);
    ternary("shf.r.wrap.b32", |a, b, n: u32| (pair(a, b) >> (n % 32)) as u32);
    ternary("shf.r.clamp.b32", |a, b, n: u32| (pair(a, b) >> n.min(32)) as u32);
}

#[test]
fn shifts_by_a_constant_match_rust() {
    macro_rules! check {
        ($($ty:ty, $name:literal;)*) => {$(
            for n in [0, 1, 15, 16, 31, 32, 63, 64, 256, u32::MAX] {
                unary(&format!("shl.b{} %d, %a, {n}", <$ty>::BITS), |a: $ty| a.unbounded_shl(n));
                unary(&format!("shr.{} %d, %a, {n}", $name), |a: $ty| a.unbounded_shr(n));
            }
        )*};
    }
    check! { u16, "u16"; i16, "s16"; u32, "u32"; i32, "s32"; u64, "u64"; i64, "s64"; }
}

#[test]
fn a_long_run_of_arithmetic_obeys_each_guard() {
    // The guards hold for no lane, for some and for all, and the last warp is partial.
    let mut body = String::from("setp.eq.u32 %p1, %t, 99; setp.lt.u32 %p2, %t, 7;");
    let guards = ["", "@%p1", "", "@!%p1", "@%p2", "", "@!%p2"];
    let guard = |step: u32| guards.get(step as usize % 50).copied().unwrap_or_default();
    body.extend((0..200).map(|step| format!("{} mad.lo.u32 %out, %out, 3, {step};", guard(step))));
    expect("", &body, 80, |t| {
        let runs = |&step: &u32| match guard(step) {
            "@%p1" => false,
            "@%p2" => t < 7,
            "@!%p2" => t >= 7,
            _ => true,
        };
        (0..200).filter(runs).fold(0, |out: u32, step| out.wrapping_mul(3).wrapping_add(step))
    });
}

#[test]
fn bit_counts_match_rust() {
    unary("popc.b32", u32::count_ones);
    unary("popc.b64", u64::count_ones);
    unary("clz.b32", u32::leading_zeros);
    unary("clz.b64", u64::leading_zeros);
    unary("brev.b32", u32::reverse_bits);
    unary("brev.b64", u64::reverse_bits);
    unary("bfind.u64", |a: u64| a.checked_ilog2().unwrap_or(!0));
    unary("bfind.s32", |a: i32| 31 - a.leading_zeros().max(a.leading_ones()) as i32);
    unary("bfind.shiftamt.u32", |a: u32| if a == 0 { !0 } else { a.leading_zeros() });
    for (offset, found) in [(1, 3), (-1, 3), (2, 5), (-2, 1), (-3, 0xFFFF_FFFF), (0, 3)] {
        example(&format!("fns.b32 %d, %a, 3, {offset}"), 32, [0xAAAA_AAAA, 0, 0], found);
    }
}

#[test]
fn bit_fields_follow_their_bit_by_bit_definitions() {
    let gather = |bit: &dyn Fn(u32) -> bool| (0..32).map(|i| u32::from(bit(i)) << i).sum::<u32>();
    let bit = |value: u32, i: u32| value >> i & 1 != 0;
    for signed in [false, true] {
        ternary(if signed { "bfe.s32" } else { "bfe.u32" }, |a, start: u32, len: u32| {
            let (start, len) = (start % 256, len % 256);
            let fill = signed && len > 0 && bit(a, (start + len - 1).min(31));
            gather(&|i| if i < len && start + i < 32 { bit(a, start + i) } else { fill })
        });
    }
    ternary("bfi.b32 %d, %a, %b, %c, 9", |a, b, start: u32| {
        let start = start % 256;
        gather(&|i| if (start..start + 9).contains(&i) { bit(a, i - start) } else { bit(b, i) })
    });
    binary("szext.wrap.u32", |a, n: u32| gather(&|i| i < n % 32 && bit(a, i)));
    binary("szext.clamp.s32", |a, n: u32| gather(&|i| n > 0 && bit(a, i.min(n - 1))));
    binary("bmsk.clamp.b32", |start: u32, len: u32| gather(&|i| i >= start && i - start < len));
    example("bmsk.wrap.b32 %d, %a, %b", 32, [33, 34, 0], 0b110);
    unary("prmt.b32 %d, %a, 0, 0x0123", u32::swap_bytes);
    example("prmt.b32 %d, %a, %b, %c", 32, [0x4433_8211, 0x8877_6655, 0x7894], 0x8800_FF55);
    example("prmt.b32.f4e %d, %a, %b, %c", 32, [0x4433_2211, 0x8877_6655, 3], 0x7766_5544);
}

#[test]
fn predicates_combine_and_select() {
    let code = "setp.lo.u32 %q, %c, 32; setp.lt.xor.s32 %q|%p, %a, %b, !%q;
        selp.b32 %d, 1, 0, %q; @%p add.u32 %d, %d, 2";
    ternary(code, |a: i32, b: i32, c: u32| if (a < b) ^ (c >= 32) { 1 } else { 2 });
    // The instruction overwrites its own guard before it has set its second result.
    let code =
        "mov.pred %p, -1; mov.pred %q, 0; @%p setp.eq.b32 %p|%q, %a, %b; selp.b32 %d, 1, 0, %q";
    binary(code, |a: u32, b| u32::from(a != b));
    binary("set.gt.u32.s64", |a: i64, b| -i32::from(a > b));
    binary("set.eq.f32.u16", |a: u16, b| f32::from(a == b));
    ternary("slct.b64.s32", |a: u64, b, c: i32| if c >= 0 { a } else { b });
    ternary("slct.b16.f32", |a: u16, b, c: f32| if c >= 0.0 { a } else { b });
}
