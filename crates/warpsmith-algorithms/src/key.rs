//! The keys of a radix sort.

use core::cmp::{Ordering, Reverse};

use warpsmith_device::{bf16, f16};

/// A key that can be sorted by radix: an integer, a float, `bool` or `char`; or a `Reverse`, a pair or a triple
/// of such keys.
///
/// Floats are in the order of `total_cmp`: −0 comes before +0, and a NaN goes to the end that has its sign.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be sorted by radix",
    note = "a key is an integer, a float, `bool` or `char`, or a `Reverse`, a pair or a triple of those; for any other order, use `par_sort_by`"
)]
pub trait RadixKey: Sealed + Copy + 'static {
    /// Some key.
    #[doc(hidden)]
    const ANY: Self;

    /// The number of its digits, which have 8 bits each.
    #[doc(hidden)]
    const DIGITS: u32;

    /// The digit at `place`, counting from the least significant.
    #[doc(hidden)]
    fn digit(self, place: u32) -> u8;

    /// The order that the digits give.
    #[doc(hidden)]
    fn order(self, other: Self) -> Ordering;
}

/// Keeps [`RadixKey`] to types whose digits are the same each time that they are asked for.
pub trait Sealed {}

/// Implements [`RadixKey`] through an unsigned integer that has the same order.
macro_rules! keys {
    ($($type:ty, $any:expr => $bits:ty = $convert:expr;)*) => {$(
        impl Sealed for $type {}
        impl RadixKey for $type {
            const ANY: Self = $any;
            const DIGITS: u32 = <$bits>::BITS / 8;

            #[inline(always)]
            fn digit(self, place: u32) -> u8 {
                let bits: $bits = $convert(self);
                bits.wrapping_shr(place.wrapping_mul(8)) as u8
            }

            #[inline(always)]
            fn order(self, other: Self) -> Ordering {
                <$bits>::cmp(&$convert(self), &$convert(other))
            }
        }
    )*};
}

macro_rules! numbers {
    ($($unsigned:ty, $signed:ty $(, $float:ty)*;)*) => {$(
        keys! {
            $unsigned, 0 => $unsigned = core::convert::identity;
            $signed, 0 => $unsigned = |key: $signed| (key ^ <$signed>::MIN).cast_unsigned();
            $($float, <$float>::MAX => $unsigned = |key: $float| {
                let bits = key.to_bits().cast_signed();
                (bits ^ (bits >> (<$signed>::BITS - 1) | <$signed>::MIN)).cast_unsigned()
            };)*
        }
    )*};
}
numbers! {
    u8, i8;
    u16, i16, f16, bf16;
    u32, i32, f32;
    u64, i64, f64;
    usize, isize;
    u128, i128;
}
keys! {
    bool, false => u8 = u8::from;
    char, char::MIN => u32 = u32::from;
}

impl<K: RadixKey> Sealed for Reverse<K> {}
impl<K: RadixKey> RadixKey for Reverse<K> {
    const ANY: Self = Reverse(K::ANY);
    const DIGITS: u32 = K::DIGITS;

    #[inline(always)]
    fn digit(self, place: u32) -> u8 {
        !self.0.digit(place)
    }

    #[inline(always)]
    fn order(self, other: Self) -> Ordering {
        other.0.order(self.0)
    }
}

impl<A: RadixKey, B: RadixKey> Sealed for (A, B) {}
impl<A: RadixKey, B: RadixKey> RadixKey for (A, B) {
    const ANY: Self = (A::ANY, B::ANY);
    const DIGITS: u32 = A::DIGITS + B::DIGITS;

    #[inline(always)]
    fn digit(self, place: u32) -> u8 {
        place
            .checked_sub(B::DIGITS)
            .map_or_else(|| self.1.digit(place), |place| self.0.digit(place))
    }

    #[inline(always)]
    fn order(self, other: Self) -> Ordering {
        self.0.order(other.0).then_with(|| self.1.order(other.1))
    }
}

impl<A: RadixKey, B: RadixKey, C: RadixKey> Sealed for (A, B, C) {}
impl<A: RadixKey, B: RadixKey, C: RadixKey> RadixKey for (A, B, C) {
    const ANY: Self = (A::ANY, B::ANY, C::ANY);
    const DIGITS: u32 = <(A, (B, C))>::DIGITS;

    #[inline(always)]
    fn digit(self, place: u32) -> u8 {
        (self.0, (self.1, self.2)).digit(place)
    }

    #[inline(always)]
    fn order(self, other: Self) -> Ordering {
        (self.0, (self.1, self.2)).order((other.0, (other.1, other.2)))
    }
}
