//! What a closure may capture by value and by reference.

use std::hint::black_box;

use crate::agree;

#[derive(Clone, Copy)]
enum Shape {
    Circle(f32),
    Rectangle { width: u8, height: f64 },
    Nothing,
}

impl Shape {
    fn area(&self) -> f64 {
        match *self {
            Self::Circle(radius) => f64::from(3.0 * radius * radius),
            Self::Rectangle { width, height } => f64::from(width) * height,
            Self::Nothing => 0.0,
        }
    }
}

#[test]
fn nothing_at_all() {
    agree(|i| i as u32);
    fn named(i: usize) -> u64 {
        i.pow(3) as u64
    }
    agree(named);
}

#[test]
fn data_with_padding_and_enums_by_value_and_by_reference() {
    let shapes =
        black_box([Shape::Circle(2.0), Shape::Rectangle { width: 3, height: 0.5 }, Shape::Nothing]);
    let (flag, letter, maybe, wide) = black_box((true, 'é', Some((1_u8, 7_u32)), 1_u128 << 90));
    macro_rules! body {
        ($i:ident) => {
            shapes[$i % 3].area()
                + f64::from(u32::from(flag) + letter as u32 + maybe.map_or(0, |it| it.1))
                + (wide >> ($i + 40)) as f64
        };
    }
    agree(move |i| body!(i));
    agree(|i| body!(i));
}

#[test]
fn each_launch_has_the_values_of_its_own_time() {
    let mut step = 1_u32;
    for _ in 0..3 {
        step *= 5;
        agree(|i| i as u32 * step);
    }
}

#[test]
fn the_fields_that_it_uses_of_a_struct_that_owns_host_memory() {
    struct Settings {
        name: String,
        gain: f32,
    }
    let settings = black_box(Settings { name: "loud".to_owned(), gain: 1.5 });
    let gain = &settings.gain;
    agree(|i| i as f32 * settings.gain + gain);
    assert_eq!(settings.name, "loud");
}

#[test]
fn references_to_references_and_other_closures() {
    let (a, b) = black_box((3_u64, [10_u16, 20, 30]));
    let (both, twice) = ([&a, &a], &&b);
    let inner = |i: usize| both[i % 2] + u64::from(twice[i % 3]);
    let outer = |i: usize| inner(i) * inner(i + 1) + a;
    agree(outer);
    agree(move |i| outer(i) ^ inner(i));
    let borrowed = &outer;
    agree(borrowed);
}

#[test]
fn packed_over_aligned_and_empty_types() {
    #[derive(Clone, Copy)]
    #[repr(C, packed)]
    struct Packed<'a>(u8, &'a u32);
    #[repr(align(64))]
    struct Aligned(u8);
    let (number, aligned, empty) = black_box((9_u32, Aligned(4), ()));
    let (packed, aligned, empty) = (Packed(1, &number), &aligned, &empty);
    agree(move |i| {
        let Packed(byte, number) = { packed };
        let misaligned = std::ptr::from_ref(black_box(aligned)).addr() % 64;
        i + usize::from(byte + aligned.0) + *number as usize + misaligned + size_of_val(empty)
    });
}

#[test]
fn a_table_of_most_of_the_four_kilobytes() {
    let table: [u32; 900] = std::array::from_fn(|i| (i * i) as u32);
    agree(|i| table[i * 12]);
}
