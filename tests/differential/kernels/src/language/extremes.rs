//! Chains of minima and maxima over negated values. `ptxas` fuses two of them into one instruction,
//! and has lost the negation on the way.

macro_rules! extremes {
    ($module:ident: $signed:ident) => {
        #[doc = concat!("`", stringify!($signed), "`.")]
        pub mod $module {
            differential_case::cases! {
                fn negated_first(x: $signed, y: $signed) { x.wrapping_neg().min(y).min(x) }
                fn negated_second(x: $signed, y: $signed, z: $signed) { y.min(x.wrapping_neg()).min(z) }
                fn negated_last(x: $signed, y: $signed, z: $signed) { y.max(z).max(x.wrapping_neg()) }
                fn all_negated(values: [$signed; 4]) { values.map($signed::wrapping_neg).into_iter().max() }
                fn magnitudes(x: $signed, y: $signed) { x.max(x.wrapping_neg()).max(y.max(y.wrapping_neg())) }
                fn at_least_zero(x: $signed, y: $signed, z: $signed) { x.wrapping_neg().max(y).max(z).max(0) }
                fn in_a_loop(values: &[$signed]) { values.iter().fold(0, |most, x| x.wrapping_neg().max(most)) }
                fn from_a_counter(x: $signed, y: $signed) {
                    (0..8).fold(0_u64, |hash, i: $signed| {
                        let (x, y) = ((x >> 3).wrapping_sub(i * 5), (y >> 3).wrapping_add(i));
                        hash.rotate_left(7) ^ i.wrapping_sub(x).min(y).min(x) as u64
                    })
                }
            }
        }
    };
}

extremes!(shorts: i16);
extremes!(words: i32);
