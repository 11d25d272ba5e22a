//! The float operations that Rust defines exactly.

macro_rules! float {
    ($module:ident: $float:ident, $other:ident) => {
        #[doc = concat!("`", stringify!($float), "`.")]
        pub mod $module {
            // Natively these are `std`'s own methods.
            #[cfg(target_arch = "nvptx64")]
            use warpsmith_device::Float;

            differential_case::cases! {
                fn arithmetic(a: $float, b: $float) { (a + b, a - b, a * b, a / b) }
                fn remainder(a: $float, b: $float) { a % b }
                fn remainder_by_constants(a: $float) { (a % 1.0, a % 2.0, a % 0.7) }
                fn constants(a: $float) { (a + 0.0, a - 0.0, 0.0 - a, a * 0.0, a / 3.0, a / 4.0, a.recip()) }
                fn unfused(a: $float, b: $float, c: $float) { (a * b + c, c - a * a, (a + b) + c) }
                fn fused(a: $float, b: $float, c: $float) { a.mul_add(b, c) }
                fn square_root(a: $float) { (a.sqrt(), 1.0 / a.sqrt()) }
                fn rounding(a: $float) { (a.floor(), a.ceil(), a.trunc(), a.round_ties_even()) }
                fn compare(a: $float, b: $float) {
                    (a == b, a != b, a < b, a <= b, a > b, a >= b, a.partial_cmp(&b), a.total_cmp(&b))
                }
                /// Of two zeros Rust allows either, so adding 0 makes both positive.
                fn min_and_max(a: $float, b: $float) {
                    let zeros = a == 0.0 && b == 0.0;
                    [a.min(b), a.max(b)].map(|x| if zeros { x + 0.0 } else { x })
                }
                fn select_smaller(a: $float, b: $float) { (if a < b { a } else { b }, if a >= b { a } else { b }) }
                fn clamp(a: $float, low: $float) { (low <= 4.0).then(|| a.clamp(low, 4.0)) }
                fn clamp_to_unit(a: $float) { (a.clamp(0.0, 1.0), a.clamp(-1.0, -0.0)) }
                fn min_and_max_to_unit(a: $float) { $float::min(a.max(0.0), 1.0) + 0.0 }
                fn signs(a: $float, b: $float) { (-a, a.abs(), a.signum(), a.copysign(b), a.is_sign_negative()) }
                /// Rust promises that these three change the sign bit alone, even of a NaN.
                fn neg_bits(a: $float) { (-a).to_bits() }
                fn abs_bits(a: $float) { a.abs().to_bits() }
                fn copysign_bits(a: $float, b: $float) { a.copysign(b).to_bits() }
                fn sign_bit_by_integers(a: $float, b: $float) {
                    let sign = (-0.0 as $float).to_bits();
                    ($float::from_bits(a.to_bits() ^ sign).total_cmp(&b), b.to_bits() & !sign)
                }
                fn classify(a: $float) {
                    (a.classify() as u8, a.is_nan(), a.is_finite(), a.is_infinite(), a.is_normal(), a.is_subnormal())
                }
                fn neighbours(a: $float, b: $float) { (a.next_up(), a.next_down(), a.midpoint(b)) }
                fn angles(a: $float) { (a.to_degrees(), a.to_radians()) }
                fn to_signed(a: $float) { (a as i8, a as i16, a as i32, a as i64, a as isize) }
                fn to_unsigned(a: $float) { (a as u8, a as u16, a as u32, a as u64, a as usize) }
                fn to_128_bits(a: $float) { (a as i128, a as u128) }
                fn to_other_float(a: $float) { (a as $other, a as $other as $float) }
                fn through_integers(a: $float) { (a as i32 as $float, a as u8 as $float, a as i64 as $other) }
                fn sums(values: [$float; 9]) { (values.iter().sum::<$float>(), values.iter().product::<$float>()) }
            }
        }
    };
}

float!(single: f32, f64);
float!(double: f64, f32);
