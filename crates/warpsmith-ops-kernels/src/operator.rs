//! What reduce and scan combine values with.

use core::marker::PhantomData;

use warpsmith_algorithms::Monoid;
use warpsmith_device::Pod;

/// An associative way to combine two values.
///
/// An operator that breaks its laws gives a wrong answer, and no undefined behaviour.
pub trait Operator: 'static {
    /// The element.
    type Value: Pod;
    /// Changes no value that it is combined with, on either side.
    const IDENTITY: Self::Value;
    /// Whether the operands may be swapped, which makes a reduction faster.
    const COMMUTATIVE: bool = false;

    /// Combines two values, of which `earlier` comes first in the input.
    ///
    /// Either may be [`IDENTITY`](Self::IDENTITY). Otherwise they are the totals of adjacent runs
    /// of the input, unless the operator is [`COMMUTATIVE`](Self::COMMUTATIVE).
    fn combine(earlier: Self::Value, later: Self::Value) -> Self::Value;
}

/// An [`Operator`], as the algorithms take it.
pub(crate) struct Using<O>(pub(crate) PhantomData<O>);

impl<O: Operator> Monoid for Using<O> {
    type Value = O::Value;
    const COMMUTATIVE: bool = O::COMMUTATIVE;

    #[inline(always)]
    fn identity(&self) -> O::Value {
        O::IDENTITY
    }

    #[inline(always)]
    fn combine(&self, earlier: O::Value, later: O::Value) -> O::Value {
        O::combine(earlier, later)
    }
}

/// Adds integers, which wrap, or floats.
#[derive(Debug)]
pub struct Sum<T>(PhantomData<T>);

/// Keeps the least value, as `min` does: of floats, it ignores NaN.
#[derive(Debug)]
pub struct Min<T>(PhantomData<T>);

/// Keeps the greatest value, as `max` does: of floats, it ignores NaN.
#[derive(Debug)]
pub struct Max<T>(PhantomData<T>);

macro_rules! operators {
    ($($type:ty),* => $all:tt) => { $(operators!(@ $type, $all);)* };
    (@ $type:ty, { $($name:ident: $identity:expr, $combine:expr;)* }) => {$(
        impl Operator for $name<$type> {
            type Value = $type;
            const IDENTITY: $type = $identity;
            const COMMUTATIVE: bool = true;

            #[inline(always)]
            fn combine(earlier: $type, later: $type) -> $type {
                $combine(earlier, later)
            }
        }
    )*};
}
operators!(u8, u16, u32, u64, i8, i16, i32, i64 => {
    Sum: 0, Self::Value::wrapping_add;
    Min: Self::Value::MAX, Ord::min;
    Max: Self::Value::MIN, Ord::max;
});
operators!(f32, f64 => {
    Sum: 0.0, core::ops::Add::add;
    Min: Self::Value::INFINITY, Self::Value::min;
    Max: Self::Value::NEG_INFINITY, Self::Value::max;
});
