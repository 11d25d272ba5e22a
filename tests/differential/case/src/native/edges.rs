//! The values at which operations tend to go wrong.

use std::prelude::rust_2024::*;
use std::vec;

pub(super) fn integers(bits: u32) -> Vec<u128> {
    let mut values = vec![0, 1, 2, 3, 7, 10, 100, u128::from(bits) - 1, bits.into(), !0 / 3];
    // Where a narrower type, a half of this one, or a float's significand runs out.
    for power in [7, 8, 15, 16, 24, 31, 32, 53, 63, 64, 127].into_iter().filter(|&n| n < bits) {
        values.extend([(1 << power) - 1, 1 << power, (1 << power) + 1]);
    }
    // Just above the midpoint of two floats: converting in two steps rounds these down.
    for significand in [24, 53].into_iter().filter(|&n| n + 2 < bits) {
        values.push((1 << (bits - 2)) + (1 << (bits - 2 - significand)) + 1);
    }
    let signed = values.iter().flat_map(|&value| [value, value.wrapping_neg()]);
    let mut values: Vec<_> = signed.map(|value| value & (!0 >> (128 - bits))).collect();
    values.sort_unstable();
    values.dedup();
    values
}

macro_rules! floats {
    ($name:ident, $type:ident) => {
        pub(super) fn $name() -> Vec<u128> {
            let mut values: Vec<$type> = vec![0.0, 0.1, 0.5, 0.7, 1.0, 1.5, 2.0, 2.5, 4.0, 1e18];
            values.extend([$type::MIN_POSITIVE, $type::MAX, $type::INFINITY, $type::NAN]);
            values.extend([$type::from_bits(1), $type::MIN_POSITIVE.next_down(), $type::EPSILON]);
            values.push($type::next_down(0.5));
            // A signalling NaN.
            values.push($type::from_bits($type::INFINITY.to_bits() + 1));
            // The limits of the integer types.
            for power in [7, 8, 15, 16, 31, 32, 63, 64, 127] {
                let limit = (1_u128 << power) as $type;
                values.extend([limit, limit.next_down()]);
            }
            values.iter().flat_map(|&value| [value, -value]).map(|x| x.to_bits().into()).collect()
        }
    };
}

floats!(singles, f32);
floats!(doubles, f64);

pub(super) const CHARACTERS: &str = "\0\t\n '\"\\09AZafz\x7f\u{80}ßéİǅΣ\u{301}٣\u{7ff}\u{800}\u{2003}語\u{d7ff}\u{e000}\u{ffff}🦀\u{10ffff}";

#[rustfmt::skip]
pub(super) const TEXTS: &[&str] = &[
    "", " ", "0", "-0", "+7", "-", "127", "128", "-128", "-129", "255", "256", "65536", "007", "1_000",
    "2147483648", "-9223372036854775808", "18446744073709551616", "ff", "Zz",
    "340282366920938463463374607431768211455", "-170141183460469231731687303715884105729",
    "0.1", ".5", "5.", "1e", "1e23", "-2.5E-3", "1e400", "4.9e-324", "1.17549435e-38", "inf", "NaN",
    "9007199254740993", "9007199254740993.0000000000000000000001", "2.2250738585072011e-308",
    "true", "false", "a", "aa", "abababab", "a,b,,c,", " padded\t\n", "one two  three\r\nfour\n",
    "größe", "ΟΔΥΣΣΕΥΣ", "語🦀é", "key=value; other=12", "192.168.0.1", "::ffff:1.2.3.4",
    "the quick brown fox jumps over the lazy dog, and then over the other lazy dog",
];
