//! Enums, their niches, and pattern matching.

use core::cmp::Ordering;
use core::hint::black_box;
use core::num::{NonZeroI128, NonZeroU8, NonZeroU32};
use core::ops::ControlFlow;

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Shape {
    Empty,
    Byte(u8),
    Pair(i16, f32),
    Wide { value: u128, flag: bool },
}

#[inline(never)]
fn shape(a: u64) -> Shape {
    match a % 4 {
        0 => Shape::Empty,
        1 => Shape::Byte((a >> 2) as u8),
        2 => Shape::Pair(a as i16, a as f32),
        _ => Shape::Wide { value: u128::from(a) << 40, flag: a > 99 },
    }
}

#[inline(never)]
fn weigh(shape: Shape) -> u128 {
    match shape {
        Shape::Empty => 1,
        Shape::Byte(byte @ 0..=9) => byte.into(),
        Shape::Byte(_) => 2,
        Shape::Pair(n, x) if n < 0 => x as u128,
        Shape::Pair(n, _) => n as u128,
        Shape::Wide { value, flag: true } => value,
        Shape::Wide { value, .. } => !value,
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[repr(i16)]
enum Sparse {
    Low = i16::MIN,
    Minus = -1,
    High = 300,
}

/// Passes a value in the registers of a real call.
#[inline(never)]
fn pass<T>(value: T) -> T {
    black_box(value)
}

differential_case::cases! {
    fn payloads(a: u64) { weigh(shape(a)) }
    fn derived_comparisons(a: u64, b: u64) { (shape(a) == shape(b), shape(a).partial_cmp(&shape(b))) }
    fn array_of_enums(a: [u64; 5], i: usize) {
        let mut shapes = a.map(shape);
        shapes.swap(0, i % 5);
        if let Shape::Pair(n, _) = &mut shapes[1] {
            *n ^= 0x55;
        }
        shapes.map(weigh)
    }
    fn explicit_discriminants(a: usize, b: usize) {
        let [a, b] = [a, b].map(|i| pass([Sparse::Low, Sparse::Minus, Sparse::High].get(i % 4).copied()));
        (a.map(|a| a as i64), b.map(|b| b as u8), a.cmp(&b))
    }
    fn niche_in_bool(a: u32) { pass((a & 1 == 0).then_some((a & 2 == 0).then_some(a & 4 == 0))) }
    fn niche_in_char(a: u32) { pass(Some(char::from_u32(a)).filter(|_| a != 7)) }
    fn niche_in_ordering(a: f32, b: f32) { pass(a.partial_cmp(&b).map(Ordering::reverse)) }
    fn niche_in_non_zero(a: i128) {
        let (byte, word, wide) = pass((NonZeroU8::new(a as u8), NonZeroU32::new(a as u32), NonZeroI128::new(a)));
        (byte.map(NonZeroU8::get), word.map(NonZeroU32::leading_zeros), wide.map(NonZeroI128::get))
    }
    fn niche_in_reference(values: [u32; 3], i: usize) { pass(values.get(i % 5)).copied() }
    fn niche_in_nested_enum(a: u64) { pass((a > 2).then(|| shape(a)).ok_or(a as u8)).map(weigh) }
    fn question_mark(a: i32, b: i32) {
        let quotient = a.checked_div(b).ok_or(1_u8)?;
        let small = i8::try_from(quotient).map_err(|_| 2)?;
        Ok::<_, u8>(pass((small, b)))
    }
    fn control_flow(values: &[u8]) {
        let add = |sum: u8, &x| sum.checked_add(x).map_or(ControlFlow::Break(x), ControlFlow::Continue);
        let flow = values.iter().try_fold(0, add);
        (flow.break_value(), flow.continue_value())
    }
    fn dense_match(a: u8, b: u32) {
        match a {
            0 => b ^ 5,
            1 => b / 3,
            2 => b.rotate_left(9),
            3 | 4 => b.count_ones(),
            5 => b.wrapping_mul(b),
            6 => b.swap_bytes(),
            7 => !b,
            8..=100 => b >> 1,
            _ => 0,
        }
    }
    fn match_as_table(a: i8) {
        match a {
            -3 => ("minus", 0.5),
            -2 => ("two", -8.0),
            -1 => ("", 1e9),
            0 => ("zero", 3.25),
            1 => ("one", 7.0),
            _ => ("other", 0.0),
        }
    }
    fn wide_match(a: i128) {
        match a {
            i128::MIN => 0,
            -1 => 1,
            0x1_0000_0000_0000_0000 => 2,
            0..=0xFFFF_FFFF => 3,
            _ => 4,
        }
    }
    fn slice_patterns(values: &[u16]) {
        match values {
            [] => (0, 0),
            [only] => (*only, 1),
            [first, .., last] if first == last => (*first, 2),
            [_, middle @ .., last] => (*last, middle.len()),
        }
    }
    fn labelled_loops(a: u32, b: u32) {
        let mut steps = 0;
        let found = 'outer: loop {
            for j in 0..b % 9 {
                steps += 1;
                match (a >> j).wrapping_add(steps) % 11 {
                    0 => break 'outer Some(j),
                    1 if steps < 40 => continue 'outer,
                    _ => {}
                }
            }
            steps += 7;
            if steps > 30 {
                break None;
            }
        };
        (found, steps)
    }
}
