//! Values that change width on their way through a store, a conversion or a call. `ptxas` keeps its
//! own idea of a register's type, and has acted on it where PTX says that only the bits count.
//! And changes of sign, which must keep a NaN's other bits.

use core::hint::black_box;

#[derive(Clone, Copy)]
#[repr(C, packed(4))]
struct Unaligned(f32, f64);

/// Stores `value`, and reads it back.
fn stored<T: Copy>(value: T) -> T {
    *black_box(&value)
}

fn carries(a: u16, b: i8) -> bool {
    a.overflowing_add(b as u16).1
}

fn is_above(a: u32, b: i16) -> bool {
    a > b as u32
}

differential_case::cases! {
    fn low_half_of_a_single(a: i32) { stored((a as f32 / 3.0).to_bits() as u16) }
    fn low_byte_of_a_single(a: i32) { stored((a as f32 / 3.0).to_bits() as u8) }
    fn low_word_of_a_double(a: i64) { stored((a as f64 / 3.0).to_bits() as u32) }
    fn low_half_of_a_double(a: i64) { stored((a as f64 / 3.0).to_bits() as u16) }
    fn low_half_of_a_conversion(a: u32) { stored((a as f32).to_bits() as u16) }
    fn signs_of_a_single(a: f32) { stored([-a, a.abs(), -a.abs()]).map(f32::to_bits) }
    fn signs_of_a_double(a: f64) { stored([-a, a.abs(), -a.abs()]).map(f64::to_bits) }
    fn unaligned_sum(a: f32, b: f64) {
        let Unaligned(a, b) = stored(Unaligned(a, b + b));
        (a, b)
    }
    fn bits_of_a_flag_as_single(a: i32, b: i32) { u64::from(f32::from(a < b).to_bits()) }
    fn bits_of_a_flag_as_double(a: i32, b: i32) { f64::from(a < b).to_bits() as u32 }
    fn bits_of_a_product(a: i32, b: bool) { u64::from((if b { a as f32 } else { 0.0 } * 3.0).to_bits()) }
    fn signed_byte_argument(a: u16, b: i8) { black_box(carries as fn(_, _) -> _)(a, b) }
    fn signed_half_argument(a: u32, b: i16) { black_box(is_above as fn(_, _) -> _)(a, b) }
}
