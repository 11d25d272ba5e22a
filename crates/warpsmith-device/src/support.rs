//! The functions that the compiler calls in place of those of `alloc`, `core`, `std` and `libm`.
//!
//! For a kernel crate, this crate defines them. The host's build of this crate has no bitcode, so for
//! kernels in the host's own crate a crate of one line defines them, once. That is why all that they
//! call is `#[inline]`, like the rest of this crate. A function that is also `#[cold]` stays a call.

/// Defines the functions under the names that the compiler knows.
#[doc(hidden)]
#[macro_export]
#[collapse_debuginfo(no)]
macro_rules! __support {
    () => {
        $crate::__support!(@heap
            alloc(size: usize, align: usize) -> *mut u8;
            dealloc(memory: *mut u8, size: usize, align: usize) -> ();
            alloc_zeroed(size: usize, align: usize) -> *mut u8;
            realloc(old: *mut u8, size: usize, align: usize, new_size: usize) -> *mut u8;
            alloc_error_handler(size: usize, align: usize) -> !;
            no_alloc_shim_is_unstable_v2() -> ();
        );
        $crate::__support!(@floats f32:
            f32_display Display, f32_debug Debug, f32_lower LowerExp, f32_upper UpperExp);
        $crate::__support!(@floats f64:
            f64_display Display, f64_debug Debug, f64_lower LowerExp, f64_upper UpperExp);
        $crate::__support!(@libm
            floor(x) = floorf floor;
            ceil(x) = ceilf ceil;
            round(x) = roundf round;
            round_ties_even(x) = rintf rint, roundevenf roundeven;
            trunc(x) = truncf trunc;
            mul_add(x, a, b) = fmaf fma;
            sqrt(x) = sqrtf sqrt;
            cbrt(x) = cbrtf cbrt;
            hypot(x, y) = hypotf hypot;
            powf(x, y) = powf pow;
            exp(x) = expf exp;
            exp2(x) = exp2f exp2;
            exp_m1(x) = expm1f expm1;
            ln(x) = logf log;
            ln_1p(x) = log1pf log1p;
            log2(x) = log2f log2;
            log10(x) = log10f log10;
            sin(x) = sinf sin;
            cos(x) = cosf cos;
            tan(x) = tanf tan;
            asin(x) = asinf asin;
            acos(x) = acosf acos;
            atan(x) = atanf atan;
            atan2(y, x) = atan2f atan2;
            sinh(x) = sinhf sinh;
            cosh(x) = coshf cosh;
            tanh(x) = tanhf tanh;
            asinh(x) = asinhf asinh;
            acosh(x) = acoshf acosh;
            atanh(x) = atanhf atanh;
            erf(x) = erff erf;
            erfc(x) = erfcf erfc;
        );
        $crate::__support!(@mixed f32 sincosf powif);
        $crate::__support!(@mixed f64 sincos powi);

        #[unsafe(export_name = $crate::abi::symbol!(print))]
        fn print(text: ::core::fmt::Arguments<'_>) {
            $crate::abi::print_on_gpu(text, false);
        }
    };
    (@heap $($name:ident($($param:ident: $type:ty),*) -> $result:ty;)*) => {$(
        #[unsafe(export_name = $crate::abi::symbol!(allocator $name))]
        unsafe extern "C" fn $name($($param: $type),*) -> $result {
            // SAFETY: `alloc` calls these as it would an allocator.
            unsafe { $crate::abi::heap::$name($($param),*) }
        }
    )*};
    (@floats $float:ident: $($name:ident $style:ident),*) => {$(
        #[unsafe(export_name = $crate::abi::symbol!(format_float $float $style))]
        fn $name(value: &$float, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
            $crate::abi::float::$name(value, f)
        }
    )*};
    (@libm $($method:ident $arguments:tt = $($single:ident $double:ident),+;)*) => {$($(
        $crate::__support!(@one f32 $single $method $arguments);
        $crate::__support!(@one f64 $double $method $arguments);
    )+)*};
    (@one $type:ident $name:ident $method:ident ($($arg:ident),*)) => {
        #[unsafe(export_name = $crate::abi::symbol!(libm $name))]
        extern "C" fn $name($($arg: $type),*) -> $type {
            $crate::Float::$method($($arg),*)
        }
    };
    (@mixed $type:ident $sincos:ident $powi:ident) => {
        // A pair is not C, but has the ABI of `libm`'s own `sincos` under Rust's convention.
        #[unsafe(export_name = $crate::abi::symbol!(libm $sincos))]
        fn $sincos(x: $type) -> ($type, $type) {
            $crate::Float::sin_cos(x)
        }

        #[unsafe(export_name = $crate::abi::symbol!(libm $powi))]
        extern "C" fn $powi(x: $type, n: i32) -> $type {
            $crate::Float::powi(x, n)
        }
    };
}

#[cfg(target_arch = "nvptx64")]
crate::__support!();
