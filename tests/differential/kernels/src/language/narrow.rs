//! Results that overflow 8 or 16 bits and are then used. A GPU holds them in 32-bit registers, so
//! each use depends on `ptxas` extending the value again. A case has one operation, since a second
//! use of a value changes the instructions.

macro_rules! narrow {
    ($module:ident: $signed:ident, $unsigned:ident) => {
        #[doc = concat!("`", stringify!($signed), "` and `", stringify!($unsigned), "`.")]
        pub mod $module {
            differential_case::cases! {
                fn neg_then_widen(a: $signed) { i32::from(a.wrapping_neg()) }
                fn neg_then_widen_unsigned(a: $unsigned) { u32::from(a.wrapping_neg()) }
                fn neg_then_compare(a: $signed, b: $signed) { a.wrapping_neg() < b }
                fn neg_then_max(a: $signed, b: $signed) { a.wrapping_neg().max(b) }
                fn neg_then_shift(a: $signed) { a.wrapping_neg() >> 3 }
                fn neg_then_divide(a: $signed) { a.wrapping_neg() / 7 }
                fn neg_then_multiply_wide(a: $signed, b: $signed) { i32::from(a.wrapping_neg()) * i32::from(b) }
                fn neg_to_float(a: $signed) { f32::from(a.wrapping_neg()) }
                fn abs_then_widen(a: $signed) { i32::from(a.wrapping_abs()) }
                fn abs_then_compare(a: $signed, b: $signed) { a.wrapping_abs() < b }
                fn abs_then_min(a: $signed, b: $signed) { a.wrapping_abs().min(b) }
                fn abs_to_float(a: $signed) { f32::from(a.wrapping_abs()) }
                fn negative_abs(a: $signed) { a.wrapping_abs().wrapping_neg() }
                fn not_then_compare(a: $unsigned, b: $unsigned) { !a < b }
                fn checked_neg(a: $signed) { a.checked_neg() }
                fn saturating_add(a: $signed, b: $signed) { a.saturating_add(b) }
                fn saturating_sub(a: $signed, b: $signed) { a.saturating_sub(b) }
                fn saturating_mul(a: $signed, b: $signed) { a.saturating_mul(b) }
                fn saturating_from_constant(a: $signed) { $signed::saturating_sub(-2, a) }
                fn saturating_unsigned(a: $unsigned, b: $unsigned) { a.saturating_add(b).saturating_sub(77) }
                fn min_over_minus_one(a: $signed, b: $signed) { i32::from(a.wrapping_div(b | 1)) }
                fn packed_pair(a: $signed, b: $signed) {
                    [a, b].map($signed::saturating_neg).map(|x| x.saturating_add(b))
                }
            }
        }
    };
}

narrow!(bytes: i8, u8);
narrow!(halves: i16, u16);
