//! Formats floats exactly as `core` does, in little code.
//!
//! The compiler puts these functions in place of `core`'s `Display`, `Debug`, `LowerExp` and
//! `UpperExp` for `f32` and `f64`. So they serve `write!`, `format!` and derived `Debug` too.

use core::fmt::{self, Alignment, Formatter, Write};

use super::digits::{Binary, Decimal, Stop};

/// A formatting trait.
#[derive(Clone, Copy, PartialEq)]
enum Style {
    Display,
    Debug,
    LowerExp,
    UpperExp,
}

/// What formatting needs to know of a float's type.
struct Layout {
    fraction_bits: u32,
    exponent_bits: u32,
    /// The bits of the magnitudes that `Debug` shows without an exponent, besides zero.
    plain: core::ops::Range<u64>,
}

macro_rules! formatters {
    ($float:ident: $($name:ident $style:ident),*) => {$(
        #[doc = concat!("`", stringify!($style), "::fmt`.")]
        #[inline]
        pub fn $name(value: &$float, f: &mut Formatter<'_>) -> fmt::Result {
            const LAYOUT: Layout = Layout {
                fraction_bits: $float::MANTISSA_DIGITS - 1,
                exponent_bits: 8 * size_of::<$float>() as u32 - $float::MANTISSA_DIGITS,
                plain: $float::to_bits(1e-4) as _..$float::to_bits(1e16) as _,
            };
            write(value.to_bits() as _, &LAYOUT, Style::$style, f)
        }
    )*};
}

formatters!(f32: f32_display Display, f32_debug Debug, f32_lower LowerExp, f32_upper UpperExp);
formatters!(f64: f64_display Display, f64_debug Debug, f64_lower LowerExp, f64_upper UpperExp);

/// A finite magnitude that is not zero, with the same interval around it as `core` takes.
#[inline]
fn decode(magnitude: u64, layout: &Layout) -> Binary {
    let one = 1 << layout.fraction_bits;
    let (biased, fraction) = ((magnitude >> layout.fraction_bits) as i32, magnitude & (one - 1));
    let exponent = biased - (1 << (layout.exponent_bits - 1)) + 1 - layout.fraction_bits as i32;
    // The neighbour above a power of two is twice as far away as the one below.
    let (mantissa, exponent, above) = match (biased, fraction) {
        (0, _) => (fraction << 1, exponent, 1),
        (_, 0) => (one << 2, exponent - 2, 2),
        _ => ((one | fraction) << 1, exponent - 1, 1),
    };
    Binary { mantissa, exponent, above, has_ends: biased == 0 || fraction % 2 == 0 }
}

#[cold]
#[inline]
fn write(bits: u64, layout: &Layout, style: Style, f: &mut Formatter<'_>) -> fmt::Result {
    let sign_bit = 1 << (layout.fraction_bits + layout.exponent_bits);
    let (magnitude, infinity) = (bits & (sign_bit - 1), sign_bit - (1 << layout.fraction_bits));
    let sign = match (magnitude > infinity, bits & sign_bit != 0, f.sign_plus()) {
        (false, true, _) => "-",
        (false, false, true) => "+",
        _ => "",
    };
    if magnitude >= infinity {
        let word = if magnitude == infinity { "inf" } else { "NaN" };
        let after = start(f, sign, word.len())?;
        return f.write_str(word).and_then(|()| finish(f, after));
    }

    let precision = f.precision();
    let has_exponent = match style {
        Style::Display => false,
        Style::Debug => precision.is_none() && magnitude != 0 && !layout.plain.contains(&magnitude),
        Style::LowerExp | Style::UpperExp => true,
    };
    let mut number = Decimal::zero();
    if magnitude != 0 {
        let stop = match precision {
            None => Stop::Shortest,
            Some(decimals) if has_exponent => Stop::Significant(decimals + 1),
            Some(decimals) => Stop::Place(-(decimals as i32)),
        };
        number.fill(&decode(magnitude, layout), stop);
    }
    // The digits run from the place `first` down to `last`, with the point after `exponent`.
    let exponent = if has_exponent { number.first_place() } else { 0 };
    let least_decimals = i32::from(style == Style::Debug && !has_exponent);
    let first = number.first_place().max(exponent);
    let last = match precision {
        Some(decimals) => exponent - decimals as i32,
        None => number.last_place.min(exponent - least_decimals),
    };
    let size = exponent.unsigned_abs();
    let suffix = [
        (true, if style == Style::UpperExp { b'E' } else { b'e' }),
        (exponent < 0, b'-'),
        (size >= 100, b'0' + (size / 100) as u8),
        (size >= 10, b'0' + (size / 10 % 10) as u8),
        (true, b'0' + (size % 10) as u8),
    ];
    let mut suffix = suffix.iter().filter(|(is_shown, _)| has_exponent && *is_shown);
    let length = (first - last + 1) as usize + usize::from(last < exponent);
    let after = start(f, sign, length + suffix.clone().count())?;
    for place in (last..first + 1).rev() {
        repeat(f, '.', usize::from(place == exponent - 1))?;
        repeat(f, char::from(b'0' + number.digit(place)), 1)?;
    }
    suffix.try_for_each(|&(_, byte)| repeat(f, byte.into(), 1))?;
    finish(f, after)
}

/// Writes the sign and the padding that come before `length` characters. Returns how much padding
/// comes after them.
#[cold]
#[inline]
fn start(f: &mut Formatter<'_>, sign: &str, length: usize) -> Result<usize, fmt::Error> {
    let spare = f.width().unwrap_or(0).saturating_sub(sign.len() + length);
    let (before, zeros) = match f.align() {
        _ if f.sign_aware_zero_pad() => (0, spare),
        Some(Alignment::Left) => (0, 0),
        Some(Alignment::Center) => (spare / 2, 0),
        Some(Alignment::Right) | None => (spare, 0),
    };
    repeat(f, f.fill(), before)?;
    if !sign.is_empty() {
        f.write_str(sign)?;
    }
    repeat(f, '0', zeros).map(|()| spare - before - zeros)
}

#[inline]
fn finish(f: &mut Formatter<'_>, padding: usize) -> fmt::Result {
    repeat(f, f.fill(), padding)
}

#[cold]
#[inline]
fn repeat(f: &mut Formatter<'_>, character: char, count: usize) -> fmt::Result {
    (0..count).try_for_each(|_| f.write_char(character))
}
