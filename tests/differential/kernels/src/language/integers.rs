//! Every operation at every width.

macro_rules! integer {
    ($module:ident: $int:ident, $unsigned:ident; $($more:tt)*) => {
        #[doc = concat!("`", stringify!($int), "`.")]
        #[allow(clippy::unnecessary_cast, reason = "each type is cast to all")]
        pub mod $module {
            differential_case::cases! {
                fn add(a: $int, b: $int) {
                    (a.wrapping_add(b), a.checked_add(b), a.overflowing_add(b), a.saturating_add(b))
                }
                fn sub(a: $int, b: $int) {
                    (a.wrapping_sub(b), a.checked_sub(b), a.overflowing_sub(b), a.saturating_sub(b))
                }
                fn mul(a: $int, b: $int) {
                    (a.wrapping_mul(b), a.checked_mul(b), a.overflowing_mul(b), a.saturating_mul(b))
                }
                fn div(a: $int, b: $int) {
                    let checked = a.checked_div(b);
                    (checked, (b != 0).then(|| (a.wrapping_div(b), a.overflowing_div(b), a.saturating_div(b))))
                }
                fn rem(a: $int, b: $int) {
                    (a.checked_rem(b), (b != 0).then(|| (a.wrapping_rem(b), a.overflowing_rem(b))))
                }
                fn div_and_rem_operators(a: $int, b: $int) {
                    (a / b, a % b)
                }
                fn euclid(a: $int, b: $int) {
                    let wrapping = || (a.wrapping_div_euclid(b), a.overflowing_rem_euclid(b));
                    (a.checked_div_euclid(b), a.checked_rem_euclid(b), (b != 0).then(wrapping))
                }
                fn div_by_constants(a: $int) {
                    (a / 3, a % 3, a / 7, a % 10, a / 16, a % 16, a / 127, a / $int::MAX)
                }
                fn neg(a: $int) {
                    (a.wrapping_neg(), a.checked_neg(), a.overflowing_neg())
                }
                fn pow(a: $int, n: u8) {
                    let n = u32::from(n);
                    (a.wrapping_pow(n), a.checked_pow(n), a.overflowing_pow(n), a.saturating_pow(n))
                }
                fn shl(a: $int, n: u8) {
                    let n = u32::from(n);
                    (a.wrapping_shl(n), a.checked_shl(n), a.overflowing_shl(n), a.unbounded_shl(n))
                }
                fn shr(a: $int, n: u8) {
                    let n = u32::from(n);
                    (a.wrapping_shr(n), a.checked_shr(n), a.overflowing_shr(n), a.unbounded_shr(n))
                }
                fn rotate(a: $int, n: u8) {
                    let n = u32::from(n);
                    (a.rotate_left(n), a.rotate_right(n), a.rotate_left(3), a.rotate_right(8))
                }
                fn bit_counts(a: $int) {
                    let runs = (a.leading_zeros(), a.trailing_zeros(), a.leading_ones(), a.trailing_ones());
                    (a.count_ones(), a.count_zeros(), runs)
                }
                fn bit_order(a: $int) {
                    (a.swap_bytes(), a.reverse_bits(), $int::from_be_bytes(a.to_le_bytes()))
                }
                fn bit_fields(a: $int, b: $int) {
                    let top = $int::BITS - 5;
                    (a & !b, !(a | b), a ^ b, (a >> 2) & 15, (a >> top) & 63, (a << 3) >> top, (a & !60) | (b & 60))
                }
                fn compare(a: $int, b: $int) {
                    (a.cmp(&b), a < b, a >= b, a.min(b), a.max(b), a.clamp(3, 100), a.abs_diff(b), a.midpoint(b))
                }
                fn roots_and_logs(a: $int) {
                    ((a as $unsigned).isqrt(), a.checked_ilog2(), a.checked_ilog10(), a.checked_ilog(7))
                }
                fn to_integers(a: $int) {
                    let narrow = (a as u8, a as i8, a as u16, a as i16, a as u32, a as i32);
                    (narrow, a as u64, a as i128, a as isize, i8::try_from(a as i128).ok())
                }
                fn to_floats(a: $int) {
                    (a as f32, a as f64)
                }
                $($more)*
            }
        }
    };
}

macro_rules! width {
    ($($signed_module:ident $signed:ident, $unsigned_module:ident $unsigned:ident;)*) => {$(
        integer! {
            $signed_module: $signed, $unsigned;
            fn saturating_neg(a: $signed) {
                a.saturating_neg()
            }
            fn saturating_abs(a: $signed) {
                a.saturating_abs()
            }
            fn abs(a: $signed) {
                (a.wrapping_abs(), a.checked_abs(), a.overflowing_abs(), a.unsigned_abs(), a.signum())
            }
            fn with_unsigned(a: $signed, b: $unsigned) {
                let add = (a.checked_add_unsigned(b), a.saturating_add_unsigned(b));
                (add, a.overflowing_sub_unsigned(b), a.saturating_sub_unsigned(b))
            }
        }
        integer! {
            $unsigned_module: $unsigned, $unsigned;
            fn with_signed(a: $unsigned, b: $signed) {
                (a.checked_add_signed(b), a.saturating_add_signed(b), a.overflowing_sub_signed(b))
            }
            fn carries(a: $unsigned, b: $unsigned, carry: bool) {
                (a.carrying_add(b, carry), a.borrowing_sub(b, carry), a.carrying_mul(b, !a))
            }
            fn multiples(a: $unsigned, b: $unsigned) {
                let powers = (a.is_power_of_two(), a.checked_next_power_of_two());
                (powers, a.checked_next_multiple_of(b), a.div_ceil(b | 1), a.is_multiple_of(b))
            }
        }
    )*};
}

width! {
    i8s i8, u8s u8;
    i16s i16, u16s u16;
    i32s i32, u32s u32;
    i64s i64, u64s u64;
    i128s i128, u128s u128;
}
