//! The float methods of `std` that the GPU computes exactly.

macro_rules! float_methods {
    ($($(#[$doc:meta])* $name:ident($($arg:ident),*) = $single:literal $double:literal;)*) => {
        /// Methods of `f32` and `f64` that `core` lacks. Each gives the same bits as `std`'s.
        pub trait Float: Sealed {
            $($(#[$doc])* #[must_use] fn $name(self $(, $arg: Self)*) -> Self;)*
        }
        impl Float for f32 {
            $(float_methods!(@method f32 $single $name $($arg)*);)*
        }
        impl Float for f64 {
            $(float_methods!(@method f64 $double $name $($arg)*);)*
        }
    };
    (@method $type:ident $intrinsic:literal $name:ident $($arg:ident)*) => {
        #[inline(always)]
        fn $name(self $(, $arg: Self)*) -> Self {
            #[cfg(target_arch = "nvptx64")]
            unsafe extern "unadjusted" {
                #[link_name = $intrinsic]
                safe fn function(x: $type $(, $arg: $type)*) -> $type;
            }
            #[cfg(not(target_arch = "nvptx64"))]
            let function = $type::$name;
            function(self $(, $arg)*)
        }
    };
}

/// Seals [`Float`], so that it can grow.
pub trait Sealed: Copy {}
impl Sealed for f32 {}
impl Sealed for f64 {}

float_methods! {
    /// The square root.
    sqrt() = "llvm.sqrt.f32" "llvm.sqrt.f64";
    /// `self * a + b`, rounded once.
    #[doc(alias = "fma")]
    mul_add(a, b) = "llvm.fma.f32" "llvm.fma.f64";
    /// The largest integer that is not above `self`.
    floor() = "llvm.floor.f32" "llvm.floor.f64";
    /// The smallest integer that is not below `self`.
    ceil() = "llvm.ceil.f32" "llvm.ceil.f64";
    /// The integer part.
    trunc() = "llvm.trunc.f32" "llvm.trunc.f64";
    /// The nearest integer, and the even one of two that are equally near.
    #[doc(alias = "rint")]
    round_ties_even() = "llvm.roundeven.f32" "llvm.roundeven.f64";
}
