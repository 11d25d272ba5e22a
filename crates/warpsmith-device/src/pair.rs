//! Two 16-bit floats in one register, and arithmetic on both at once.

use core::marker::PhantomData;
use core::ops::{Add, AddAssign, Mul, MulAssign, Neg, Sub, SubAssign};

use bytemuck::{Pod, Zeroable};
use half::{bf16, f16};

use crate::sys::{self, Extreme};

/// `f16` or `bf16`.
pub trait Half: Format {}
impl<T: Format> Half for T {}

/// Seals [`Half`].
pub trait Format: Pod {
    const HALF: sys::Half;
    /// The bits of 1.
    const ONE_BITS: u32;
    /// The first architecture that multiplies and adds pairs of these.
    const FIRST_ARCHITECTURE: u32;

    fn widen(self) -> f32;
    fn narrow(value: f32) -> Self;
}

macro_rules! formats {
    ($($type:ident: $half:ident, from $first:literal;)*) => {$(
        impl Format for $type {
            const HALF: sys::Half = sys::Half::$half;
            const ONE_BITS: u32 = $type::ONE.to_bits() as u32;
            const FIRST_ARCHITECTURE: u32 = $first;

            #[inline(always)]
            fn widen(self) -> f32 {
                self.to_f32()
            }

            #[inline(always)]
            fn narrow(value: f32) -> Self {
                Self::from_f32(value)
            }
        }
    )*};
}
formats! {
    f16: F16, from 53;
    bf16: Bf16, from 80;
}

/// Two `f16`s, with arithmetic on both at once.
#[expect(non_camel_case_types, reason = "it is named like the numbers")]
#[doc(alias = "half2")]
pub type f16x2 = Pair<f16>;

/// Two `bf16`s, with arithmetic on both at once.
#[expect(non_camel_case_types, reason = "it is named like the numbers")]
#[doc(alias = "nv_bfloat162")]
pub type bf16x2 = Pair<bf16>;

/// Two neighbouring elements in one register.
///
/// `+`, `-`, `*` and [`mul_add`](Self::mul_add) work on both with one instruction, and round to nearest.
/// For `bf16` that takes a kernel for `sm_80` or later. Otherwise, and on the host, they give the same
/// numbers by way of `f32`.
#[derive(Clone, Copy, Debug)]
#[repr(transparent)]
pub struct Pair<T>(pub(crate) u32, PhantomData<T>);

// SAFETY: it is a `u32`.
unsafe impl<T: Half> Zeroable for Pair<T> {}
// SAFETY: it is a `u32`.
unsafe impl<T: Half> Pod for Pair<T> {}

/// The sign bits of both elements.
const SIGNS: u32 = 0x8000_8000;

impl<T: Half> Pair<T> {
    const ONES: Self = Self::from_bits(T::ONE_BITS * 0x1_0001);

    #[inline(always)]
    pub(crate) const fn from_bits(bits: u32) -> Self {
        Self(bits, PhantomData)
    }

    /// Packs two elements.
    #[inline(always)]
    pub fn new(elements: [T; 2]) -> Self {
        bytemuck::cast(elements)
    }

    /// Packs one element twice.
    #[inline(always)]
    pub fn splat(element: T) -> Self {
        Self::new([element; 2])
    }

    /// Rounds two numbers to nearest.
    #[doc(alias("__floats2half2_rn", "from_f32"))]
    #[inline(always)]
    pub fn round([first, second]: [f32; 2]) -> Self {
        if sys::architecture() < 80 {
            return Self::new([T::narrow(first), T::narrow(second)]);
        }
        Self::from_bits(sys::round_pair(second, first, T::HALF))
    }

    /// The two elements.
    #[inline(always)]
    pub fn get(self) -> [T; 2] {
        bytemuck::cast(self)
    }

    /// The two elements, widened.
    #[doc(alias = "__half22float2")]
    #[inline(always)]
    pub fn to_f32(self) -> [f32; 2] {
        let [first, second] = self.get();
        [first.widen(), second.widen()]
    }

    /// `self * a + b`, rounded once.
    #[doc(alias = "__hfma2")]
    #[inline(always)]
    pub fn mul_add(self, a: Self, b: Self) -> Self {
        if Self::has_arithmetic() {
            return Self::from_bits(sys::mul_add_pair(self.0, a.0, b.0, T::HALF));
        }
        let (x, a, b) = (self.to_f32(), a.to_f32(), b.to_f32());
        Self::round([mul_add_to_odd(x[0], a[0], b[0]), mul_add_to_odd(x[1], a[1], b[1])])
    }

    /// The magnitude of each element.
    #[inline(always)]
    pub fn abs(self) -> Self {
        Self::from_bits(self.0 & !SIGNS)
    }

    /// The lesser of each two elements. As with `f32`, a NaN loses to a number.
    #[doc(alias = "__hmin2")]
    #[inline(always)]
    pub fn min(self, other: Self) -> Self {
        if sys::architecture() < 80 {
            return self.each(other, f32::min);
        }
        Self::from_bits(sys::extreme_pair(self.0, other.0, const { Extreme::Least }, T::HALF))
    }

    /// The greater of each two elements. As with `f32`, a NaN loses to a number.
    #[doc(alias = "__hmax2")]
    #[inline(always)]
    pub fn max(self, other: Self) -> Self {
        if sys::architecture() < 80 {
            return self.each(other, f32::max);
        }
        Self::from_bits(sys::extreme_pair(self.0, other.0, const { Extreme::Greatest }, T::HALF))
    }

    #[inline(always)]
    fn has_arithmetic() -> bool {
        sys::architecture() >= T::FIRST_ARCHITECTURE
    }

    /// An `f32` has more than twice the digits of an element, so rounding a sum or a product to it first
    /// does not change the result.
    #[inline(always)]
    fn each(self, other: Self, operation: impl Fn(f32, f32) -> f32) -> Self {
        let (a, b) = (self.to_f32(), other.to_f32());
        Self::round([operation(a[0], b[0]), operation(a[1], b[1])])
    }
}

/// `x * a + b` for widened elements. If that is not exact, it gives the neighbour whose last bit is set, so
/// that rounding the result again is as good as rounding once.
#[inline(always)]
fn mul_add_to_odd(x: f32, a: f32, b: f32) -> f32 {
    let (product, addend) = (f64::from(x) * f64::from(a), f64::from(b));
    let sum = product + addend;
    let rounded = sum as f32;
    // The product is exact, and these steps recover what the two roundings have lost.
    let part = sum - product;
    let lost = (sum - f64::from(rounded)) + ((product - (sum - part)) + (addend - part));
    let bits = rounded.to_bits();
    match lost != 0.0 && rounded.is_finite() && bits & 1 == 0 {
        true if (lost < 0.0) == rounded.is_sign_negative() => f32::from_bits(bits + 1),
        true => f32::from_bits(bits - 1),
        false => rounded,
    }
}

/// The hardware runs each of these as a `mul_add`, at the same speed.
macro_rules! operators {
    ($($trait:ident $method:ident, $assign_trait:ident $assign:ident: |$a:ident, $b:ident| $fused:expr;)*) => {$(
        impl<T: Half> $trait for Pair<T> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                let ($a, $b) = (self, other);
                if Self::has_arithmetic() { $fused } else { self.each(other, f32::$method) }
            }
        }

        impl<T: Half> $assign_trait for Pair<T> {
            #[inline(always)]
            fn $assign(&mut self, other: Self) {
                *self = self.$method(other);
            }
        }
    )*};
}
operators! {
    Add add, AddAssign add_assign: |a, b| a.mul_add(Self::ONES, b);
    Sub sub, SubAssign sub_assign: |a, b| b.mul_add(Self::ONES.neg(), a);
    Mul mul, MulAssign mul_assign: |a, b| a.mul_add(b, Self::from_bits(SIGNS));
}

impl<T: Half> Neg for Pair<T> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self::from_bits(self.0 ^ SIGNS)
    }
}

/// Whether both elements are equal as numbers.
impl<T: Half> PartialEq for Pair<T> {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        let (a, b) = (self.to_f32(), other.to_f32());
        a[0] == b[0] && a[1] == b[1]
    }
}
