//! Compares the float formatters with those of the toolchain's `core`.

use std::{fmt, format};

use super::float::*;

/// Compares each trait's text for `$value` under each of the options.
macro_rules! compare {
    ($value:expr, $ours:expr, $($options:literal)*) => {
        let (value, [display, debug, lower, upper]) = ($value, $ours);
        $(
            compare!(@one value, display, $options, "");
            compare!(@one value, debug, $options, "?");
            compare!(@one value, lower, $options, "e");
            compare!(@one value, upper, $options, "E");
        )*
    };
    (@one $value:ident, $ours:ident, $options:literal, $style:literal) => {
        let ours = format!(concat!("{:", $options, "}"), fmt::from_fn(|f| $ours(&$value, f)));
        let native = format!(concat!("{:", $options, $style, "}"), $value);
        assert_eq!(ours, native, "{:?} with `{}{}`", $value, $options, $style);
    };
}

type Formatters<T> = [fn(&T, &mut fmt::Formatter<'_>) -> fmt::Result; 4];
const F32: Formatters<f32> = [f32_display, f32_debug, f32_lower, f32_upper];
const F64: Formatters<f64> = [f64_display, f64_debug, f64_lower, f64_upper];

#[test]
fn signs_padding_and_special_values() {
    let finite = [0.0, 1.0, 0.5, 2.5, 0.05, 9.996, 1234.5, 1e-4, 9.9e-5, 1e16, 9.9e15, 1e23, 1e100];
    let values = finite.into_iter().chain([f64::NAN, f64::INFINITY, f64::MAX, 5e-324]);
    for value in values.flat_map(|value| [value, -value]) {
        compare!(value, F64, "" "+" "#" "9" "<9" "é^+10" "*>9.2" "09" "<+012.1" "1" ".0" ".1100");
        compare!(value as f32, F32, "" "+" "é^+10" "09" ".0" ".200");
    }
}

#[test]
fn every_power_of_two_and_its_neighbours() {
    for bits in (0..255_u32).map(|exponent| exponent << 23).chain((0..23).map(|bit| 1 << bit)) {
        for bits in [bits.saturating_sub(1), bits, bits + 1] {
            compare!(f32::from_bits(bits), F32, "" ".0" ".3" ".12");
        }
    }
    for exponent in 0..2047_u64 {
        compare!(f64::from_bits(exponent << 52), F64, "");
    }
    // This has the most digits of any.
    compare!(f64::from_bits((2 << 52) - 1), F64, "" ".1100");
}

#[test]
fn ties_round_as_in_core() {
    for sixteenths in 0..500_u16 {
        let fraction = f32::from(sixteenths) / 16.0;
        compare!(fraction, F32, ".0" ".1" ".2" ".3");
        // Some of these lie halfway between two shortest forms.
        compare!(2_097_152.0 + fraction, F32, "");
        compare!(2_f64.powi(50) + f64::from(fraction), F64, "");
    }
}

#[test]
fn scattered_values() {
    for index in 0..1000_u64 {
        let bits = index.wrapping_mul(0x9E37_79B9_7F4A_7C15);
        compare!(f32::from_bits((bits >> 32) as u32), F32, "" ".1" ".9");
        compare!(f64::from_bits(bits), F64, "" ".4");
    }
}
