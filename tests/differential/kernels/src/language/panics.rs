//! Calls that panic for some inputs, with the message and place of native Rust.

use core::cell::RefCell;

#[track_caller]
fn halve(a: u32) -> u32 {
    assert!(a.is_multiple_of(2), "{a} is odd");
    a / 2
}

differential_case::cases! {
    fn index(values: &[u32], i: u32) { values[i as usize % 64] }
    /// `black_box` is empty assembly, which must not make a panic end the device.
    fn hidden_index(values: &[u32], i: u32) { values[core::hint::black_box(i) as usize % 64] }
    fn range(values: &[u8], start: u8, end: u8) { &values[start.into()..end.into()] }
    fn split(values: &[u8], at: u8) { values.split_at(at.into()).1 }
    fn unequal_copy(values: &[u16]) {
        let mut copy = [0; 2];
        copy.copy_from_slice(values);
        copy
    }
    fn unwrap(a: u32, b: u32) { a.checked_sub(b).unwrap() }
    fn expect(a: i64) { u8::try_from(a).expect("a byte") }
    fn strict_arithmetic(a: i32, b: i32) { a.strict_add(b).strict_mul(b).strict_neg() }
    fn strict_128_bits(a: i128, b: i128) { a.strict_mul(b).strict_sub(b) }
    fn logarithm(a: i32) { a.ilog2() + a.isqrt().ilog10() }
    fn assertions(a: i64, b: f32) {
        assert_ne!(a, 7);
        assert_eq!(a & 3, 3, "with {b:.2}");
        a
    }
    fn callers_place(a: u32) { halve(halve(a)) }
    fn crossed_bounds(a: f64, low: f64) { a.clamp(low, 1.0) }
    fn double_borrow(a: u32) {
        let cell = RefCell::new(a);
        let _reader = (a > 9).then(|| cell.borrow());
        cell.replace(1)
    }
    fn radix(c: char, radix: u32) { c.to_digit(radix) }
    fn character_boundary(text: &str, at: u32) { text[at as usize % 4..].len() }
}
