//! `std`, `half` and `asm!` in kernels, in a build whose dependencies have no bitcode.

use std::collections::BTreeMap;
use std::hint::black_box;

use warpsmith::prelude::*;
use warpsmith::{Error, Result};

use crate::{agree, on_device};

#[test]
fn the_float_methods_of_std_are_those_of_the_math_library() -> Result<()> {
    let device = Device::auto()?;
    macro_rules! check {
        ($type:ident: $($method:ident($($argument:expr),*))*) => {{
            let both = on_device(&device, 40, |i| {
                let x = (i as $type - 10.0) / 16.0;
                [$([x.$method($($argument),*), Float::$method(x $(, $argument)*)]),*]
            })?;
            for (i, row) in both.iter().enumerate() {
                let x = (i as $type - 10.0) / 16.0;
                for ([found, ours], native) in row.iter().zip([$(x.$method($($argument),*)),*]) {
                    let is_near = found == &native || (found - native).abs() <= 1e-5 * native.abs();
                    let is_same = found == ours && is_near;
                    assert!(is_same || (found.is_nan() && native.is_nan()), "{found} for {native} at {x}");
                }
            }
        }};
        ($($type:ident)*) => {$(
            check!($type: sqrt() cbrt() sin() cos() tan() asin() acos() atan() atan2(0.3) sinh() cosh() tanh());
            check!($type: asinh() acosh() atanh() exp() exp2() exp_m1() ln() ln_1p() log2() log10() log(3.0));
            check!($type: powf(1.5) powi(3) hypot(2.0) floor() ceil() round() round_ties_even() trunc() fract());
            check!($type: mul_add(3.0, 0.1) rem_euclid(0.3) div_euclid(0.3));
        )*};
    }
    check!(f32 f64);
    Ok(())
}

#[test]
fn collections_sorting_and_text() {
    agree(|i| {
        let mut values = Vec::new();
        (0..i as u32 % 9).for_each(|k| values.push(k * 7919 % 31));
        values.sort_unstable();
        values.iter().fold(0_u32, |hash, &value| hash.wrapping_mul(33) ^ value)
    });
    agree(|i| BTreeMap::from_iter((0..4).map(|k| (k * i % 5, k))).into_values().sum::<usize>());
    agree(|i| {
        let text = format!("{i:>4}|{:.2}", i as f32 / 3.0);
        text.len()
            + usize::from(text.as_str() < "  35")
            + text.trim()[..1].parse::<usize>().unwrap()
    });
}

#[test]
fn wide_integers_and_remainders_of_floats() {
    agree(|i| ((u128::MAX / (i as u128 + 3)) as f64 % 1e30) as i128);
}

#[test]
fn half_precision_floats_compare_and_compute() {
    macro_rules! check {
        ($($type:ident)*) => {$(agree(|i| {
            let (a, b) = ($type::from_f32(i as f32 / 3.0 - 9.0), $type::from_f32(1.25));
            let flags = [a == b, a < b, a <= b, a > b, a >= b, a.partial_cmp(&$type::NAN).is_none()];
            let values = [a + b, a - b, a * b, a / b, a % b, -a, a.signum()].map($type::to_bits);
            [flags.map(u16::from).iter().fold(0, |all, flag| 2 * all + flag), values.iter().fold(0, |all, it| all.rotate_left(3) ^ it)]
        });)*};
    }
    check!(f16 bf16);
}

#[test]
fn a_failed_comparison_shows_its_operands() -> Result<()> {
    let device = Device::auto()?;
    macro_rules! check {
        ($($type:ident)*) => {$(
            let result = on_device(&device, 1, |i| {
                assert_eq!(i as $type, black_box(7) as $type, "at {i}");
                i
            });
            let Err(Error::Panic(panic)) = result else { panic!("{result:?}") };
            let [left, right] = [0, 7].map(|it| it as $type);
            assert_eq!(panic.message, format!("assertion `left == right` failed: at 0\n  left: {left:?}\n right: {right:?}"));
        )*};
    }
    check!(u8 u32 i32 u64 isize f32);
    Ok(())
}

#[test]
#[allow(unsafe_code)]
fn inline_ptx_has_named_tied_and_constant_operands() -> Result<()> {
    let found = on_device(&Device::auto()?, 3, |i| {
        let (mut tied, high, scaled): (u32, u16, f32);
        tied = i as u32;
        // SAFETY: it only changes its operands.
        unsafe {
            asm!(
                "{{ .reg .b32 t; shl.b32 t, {0}, {bits};",
                "add.u32 {0}, t, {1}; cvt.u16.u32 {high}, t; }}",
                inout(reg32) tied,
                in(reg32) 5_u8,
                high = out(reg16) high,
                bits = const 2 + 2,
                options(pure, nomem, nostack),
            );
            asm!("mul.rn.f32 {}, {}, 0f40000000;", lateout(reg32) scaled, in(reg32) i as f32);
        }
        [tied, high.into(), scaled as u32]
    })?;
    assert_eq!(found, [[5, 0, 0], [21, 16, 2], [37, 32, 4]]);
    Ok(())
}

#[test]
#[cfg(target_arch = "x86_64")]
fn the_gpu_has_no_optional_feature_of_the_cpu() -> Result<()> {
    let has =
        |_| [is_x86_feature_detected!("sse4.1"), is_x86_feature_detected!("avx2")].map(u8::from);
    assert_eq!(on_device(&Device::auto()?, 1, has)?, [[0, 0]]);
    Ok(())
}
