//! Arguments, which reach a case at run time as a row of words.

use crate::tables::Large;

/// The most bytes that a string or slice argument has.
pub const CAPACITY: usize = 256;

/// The type of an argument, which decides the values that it gets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A `bool`.
    Bool,
    /// A `char`.
    Char,
    /// An integer of this many bits, signed or not.
    Integer(u32),
    /// An `f32`.
    F32,
    /// An `f64`.
    F64,
    /// An array of this length.
    Array(&'static Kind, usize),
    /// A slice of integers of this many bits.
    Slice(u32),
    /// A `&str`.
    Text,
    /// The [`Large`] table, which is the same for all rows and takes no room in them.
    Table,
}

/// What is left of a row.
#[derive(Debug)]
pub struct Input<'a>(&'a [u64], &'a Large);

impl<'a> Input<'a> {
    /// Starts at the first argument.
    #[inline]
    pub fn new(row: &'a [u64], table: &'a Large) -> Self {
        Self(row, table)
    }

    #[inline]
    fn word(&mut self) -> u64 {
        let [word, rest @ ..] = self.0 else { panic!("the row is too short") };
        self.0 = rest;
        *word
    }
}

/// A type that a case can take.
pub trait Argument<'a> {
    /// Describes the type.
    const KIND: Kind;

    /// Reads the next argument.
    fn take(input: &mut Input<'a>) -> Self;
}

macro_rules! scalars {
    ($($($type:ty),*: $kind:expr, |$input:ident| $value:expr;)*) => {$($(
        impl Argument<'_> for $type {
            const KIND: Kind = $kind;

            #[inline]
            fn take($input: &mut Input<'_>) -> Self {
                $value
            }
        }
    )*)*};
}

scalars! {
    u8, i8, u16, i16, u32, i32, u64, i64, usize, isize:
        Kind::Integer(Self::BITS), |input| input.word() as Self;
    u128, i128: Kind::Integer(128), |input| input.word() as Self | (input.word() as Self) << 64;
    f32: Kind::F32, |input| Self::from_bits(input.word() as u32);
    f64: Kind::F64, |input| Self::from_bits(input.word());
    bool: Kind::Bool, |input| input.word() != 0;
    char: Kind::Char, |input| Self::from_u32(input.word() as u32).expect("a character");
}

impl<'a, T: Argument<'a>, const N: usize> Argument<'a> for [T; N] {
    const KIND: Kind = Kind::Array(&T::KIND, N);

    fn take(input: &mut Input<'a>) -> Self {
        core::array::from_fn(|_| T::take(input))
    }
}

impl<'a, T: bytemuck::Pod + Ord> Argument<'a> for &'a [T] {
    const KIND: Kind = Kind::Slice(size_of::<T>() as u32 * 8);

    fn take(input: &mut Input<'a>) -> Self {
        let len = input.word() as usize;
        let words;
        (words, input.0) = input.0.split_at(CAPACITY / 8);
        &bytemuck::cast_slice(words)[..len]
    }
}

impl<'a> Argument<'a> for &'a Large {
    const KIND: Kind = Kind::Table;

    #[inline]
    fn take(input: &mut Input<'a>) -> Self {
        input.1
    }
}

impl<'a> Argument<'a> for &'a str {
    const KIND: Kind = Kind::Text;

    fn take(input: &mut Input<'a>) -> Self {
        str::from_utf8(Argument::take(input)).unwrap_or_else(|_| panic!("the text is not UTF-8"))
    }
}
