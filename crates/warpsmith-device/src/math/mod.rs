//! The float methods of `std`, written for the GPU.
//!
//! Each family of functions is one file, written over a type `F`, and compiled twice: under
//! [`single`] and under [`double`]. Those two files hold what differs between the precisions.
//! Generics would send every `+` through a function of `core`, where the compiler could not tell
//! it from a user's, and would let `#[kernel(fma)]` change its rounding.
#![allow(clippy::duplicate_mod, reason = "see above")]

mod coefficients;
mod double;
mod fast;
mod hardware;
mod single;

macro_rules! float_methods {
    ($(
        $(#[$doc:meta])*
        fn $name:ident(self $(, $arg:ident: $type:ty)*) -> $result:ty $(, or $fast:ident)?;
    )*) => {
        /// The methods of `f32` and `f64` that `core` lacks, with `std`'s names and special cases.
        ///
        /// Rounding, `sqrt`, `mul_add`, `powi` and the Euclidean pair give the same bits as
        /// `std`'s. The others keep within the error bounds of CUDA's programming guide, over all
        /// inputs. In a `#[kernel(fast_math)]`, the `f32` square roots, `exp`, `exp2`, `powf`, `ln`,
        /// the `log` methods, `sin`, `cos` and `tan` are the hardware's approximations instead.
        ///
        /// On the host `x.sin()` is `std`'s method, and `Float::sin(x)` is this one.
        ///
        /// ```
        /// use warpsmith_device::Float;
        ///
        /// fn gelu(x: f32) -> f32 {
        ///     0.5 * x * (1.0 + Float::erf(x / 2.0_f32.sqrt()))
        /// }
        /// assert!((gelu(1.0) - 0.841_344_7).abs() < 1e-6);
        /// ```
        pub trait Float: Sealed {
            $($(#[$doc])* #[must_use] fn $name(self $(, $arg: $type)*) -> $result;)*
        }
        impl Float for f32 {
            $(#[inline]
            fn $name(self $(, $arg: $type)*) -> $result {
                float_methods!(@single $name (self $(, $arg)*) $($fast)?)
            })*
        }
        impl Float for f64 {
            $(#[inline]
            fn $name(self $(, $arg: $type)*) -> $result {
                double::$name(self $(, $arg)*)
            })*
        }
    };
    (@single $name:ident $arguments:tt) => {
        single::$name $arguments
    };
    (@single $name:ident $arguments:tt $fast:ident) => {
        if hardware::is_fast_math() { $fast::$name $arguments } else { single::$name $arguments }
    };
}

/// Seals [`Float`], so that it can grow.
pub trait Sealed: Copy {}
impl Sealed for f32 {}
impl Sealed for f64 {}

float_methods! {
    /// The largest integer that is not above `self`.
    fn floor(self) -> Self;
    /// The smallest integer that is not below `self`.
    fn ceil(self) -> Self;
    /// The nearest integer, and the one further from zero of two that are equally near.
    fn round(self) -> Self;
    /// The nearest integer, and the even one of two that are equally near.
    #[doc(alias = "rint")]
    fn round_ties_even(self) -> Self;
    /// The integer part.
    fn trunc(self) -> Self;
    /// `self - self.trunc()`.
    fn fract(self) -> Self;

    /// `self * a + b`, rounded once.
    #[doc(alias = "fma")]
    fn mul_add(self, a: Self, b: Self) -> Self;
    /// The integer `n` for which `self = n * rhs + self.rem_euclid(rhs)`.
    fn div_euclid(self, rhs: Self) -> Self;
    /// The least remainder of `self / rhs` that is not negative.
    fn rem_euclid(self, rhs: Self) -> Self;

    /// The square root.
    fn sqrt(self) -> Self, or fast;
    /// `1 / self.sqrt()`, faster. `std` has no such method.
    fn rsqrt(self) -> Self, or fast;
    /// The cube root.
    fn cbrt(self) -> Self;
    /// `(self² + other²).sqrt()`, without overflow or underflow on the way.
    fn hypot(self, other: Self) -> Self;

    /// An integer power, by repeated squaring. Its error grows with `n`.
    fn powi(self, n: i32) -> Self;
    /// `self` to the power `n`.
    #[doc(alias = "pow")]
    fn powf(self, n: Self) -> Self, or fast;
    /// e to the power `self`.
    fn exp(self) -> Self, or fast;
    /// 2 to the power `self`.
    fn exp2(self) -> Self, or fast;
    /// `self.exp() - 1`, accurate near zero.
    #[doc(alias = "expm1")]
    fn exp_m1(self) -> Self;

    /// The natural logarithm.
    fn ln(self) -> Self, or fast;
    /// `(1 + self).ln()`, accurate near zero.
    #[doc(alias = "log1p")]
    fn ln_1p(self) -> Self;
    /// `self.ln() / base.ln()`.
    fn log(self, base: Self) -> Self, or fast;
    /// The logarithm to base 2.
    fn log2(self) -> Self, or fast;
    /// The logarithm to base 10.
    fn log10(self) -> Self, or fast;

    /// The sine of an angle in radians.
    fn sin(self) -> Self, or fast;
    /// The cosine of an angle in radians.
    fn cos(self) -> Self, or fast;
    /// `(self.sin(), self.cos())`, for little more than the cost of one.
    #[doc(alias = "sincos")]
    fn sin_cos(self) -> (Self, Self), or fast;
    /// The tangent of an angle in radians.
    fn tan(self) -> Self, or fast;

    /// The arcsine, from -π/2 to π/2.
    fn asin(self) -> Self;
    /// The arccosine, from 0 to π.
    fn acos(self) -> Self;
    /// The arctangent, from -π/2 to π/2.
    fn atan(self) -> Self;
    /// The angle of the point with y `self` and x `other`, from -π to π.
    fn atan2(self, other: Self) -> Self;

    /// The hyperbolic sine.
    fn sinh(self) -> Self;
    /// The hyperbolic cosine.
    fn cosh(self) -> Self;
    /// The hyperbolic tangent.
    fn tanh(self) -> Self;
    /// The inverse hyperbolic sine.
    fn asinh(self) -> Self;
    /// The inverse hyperbolic cosine.
    fn acosh(self) -> Self;
    /// The inverse hyperbolic tangent.
    fn atanh(self) -> Self;

    /// The error function.
    ///
    /// Write `Float::erf(x)`. `std` has an unstable method of this name, so on the host `x.erf()`
    /// draws the warning `unstable_name_collisions`.
    fn erf(self) -> Self;
    /// `1 - erf(self)`, accurate for large arguments. Call it by path, as [`erf`](Self::erf).
    fn erfc(self) -> Self;
}
