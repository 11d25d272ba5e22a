//! Results, as words that can be compared.

use core::cmp::Ordering;

use crate::tables::mix;

/// The result of one call: the number of words in it plus 1, and then the words.
///
/// The first stays 0 if the call panics. Words that do not fit are hashed into the earlier ones.
pub type Outcome = [u64; 16];

/// Fills an [`Outcome`].
#[derive(Debug)]
pub struct Output<'a> {
    outcome: &'a mut Outcome,
    count: usize,
}

impl Output<'_> {
    /// Records `value` in an outcome that is all zeros.
    #[inline]
    pub fn write(outcome: &mut Outcome, value: &impl Observe) {
        let mut output = Output { outcome, count: 0 };
        value.observe(&mut output);
        output.outcome[0] = output.count as u64 + 1;
    }

    /// Records a scalar. Its code is shared, which makes a module of many cases quicker to compile.
    #[inline(never)]
    pub fn scalar(&mut self, value: impl Observe) {
        value.observe(self);
    }

    #[inline]
    fn push(&mut self, word: u64) {
        let slot = &mut self.outcome[1 + self.count % 15];
        *slot = mix(*slot, word);
        self.count += 1;
    }
}

/// A type that a case can return. All NaNs count as the same; to tell them apart, return their bits.
pub trait Observe {
    /// Passes each of the value's parts to `output`.
    fn observe(&self, output: &mut Output<'_>);
}

/// A result that a closure passes on part by part. It compiles faster than a long nest of tuples.
#[derive(Debug)]
pub struct Observed<F: Fn(&mut Output<'_>)>(pub F);

impl<F: Fn(&mut Output<'_>)> Observe for Observed<F> {
    #[inline]
    fn observe(&self, output: &mut Output<'_>) {
        self.0(output);
    }
}

macro_rules! observe {
    ($($([$($generics:tt)*] $type:ty),*: |$value:ident, $output:ident| $body:expr;)*) => {$($(
        impl<$($generics)*> Observe for $type {
            #[inline]
            fn observe(&self, $output: &mut Output<'_>) {
                let $value = self;
                $body
            }
        }
    )*)*};
}

observe! {
    [] u8, [] i8, [] u16, [] i16, [] u32, [] i32, [] i64, [] usize, [] isize, [] bool,
    [] char, [] Ordering: |value, output| output.push(*value as u64);
    [] u64: |value, output| output.push(*value);
    [] u128, [] i128: |value, output| (*value as u64, (*value >> 64) as u64).observe(output);
    [] f32, [] f64:
        |value, output| if value.is_nan() { !0 } else { value.to_bits() }.observe(output);
    [] (): |_value, _output| ();
    [] str: |value, output| value.as_bytes().observe(output);
    [T: Observe + ?Sized] &T: |value, output| T::observe(value, output);
    [T: Observe, const N: usize] [T; N]:
        |value, output| value.iter().for_each(|item| item.observe(output));
    [T: Observe] [T]: |value, output| {
        value.len().observe(output);
        value.iter().for_each(|item| item.observe(output));
    };
    [T: Observe] Option<T>: |value, output| value.as_ref().ok_or(()).observe(output);
    [T: Observe, E: Observe] Result<T, E>: |value, output| match value {
        Ok(value) => (true, value).observe(output),
        Err(error) => (false, error).observe(output),
    };
}

macro_rules! tuples {
    () => {};
    ($first:ident $($rest:ident)*) => {
        impl<$first: Observe, $($rest: Observe),*> Observe for ($first, $($rest),*) {
            #[inline]
            #[allow(non_snake_case)]
            fn observe(&self, output: &mut Output<'_>) {
                let ($first, $($rest),*) = self;
                $first.observe(output);
                $($rest.observe(output);)*
            }
        }
        tuples!($($rest)*);
    };
}

tuples!(A B C D E F G H I J K L);
