//! Single instructions of the GPU, and what stands in for each on the host.

macro_rules! instructions {
    ($($(#[$doc:meta])* $name:ident($($arg:ident),*): $type:ty = $intrinsic:expr, $host:expr;)*) => {$(
        $(#[$doc])*
        #[inline(always)]
        pub(in crate::math) fn $name($($arg: $type),*) -> $type {
            #[cfg(target_arch = "nvptx64")]
            {
                unsafe extern "unadjusted" {
                    #[link_name = $intrinsic]
                    safe fn intrinsic($($arg: $type),*) -> $type;
                }
                intrinsic($($arg),*)
            }
            #[cfg(not(target_arch = "nvptx64"))]
            $host
        }
    )*};
}

macro_rules! exact_instructions {
    ($module:ident $type:ident) => {
        pub(super) mod $module {
            instructions! {
                sqrt(x): $type = concat!("llvm.sqrt.", stringify!($type)), x.sqrt();
                mul_add(x, a, b): $type = concat!("llvm.fma.", stringify!($type)), x.mul_add(a, b);
                floor(x): $type = concat!("llvm.floor.", stringify!($type)), x.floor();
                ceil(x): $type = concat!("llvm.ceil.", stringify!($type)), x.ceil();
                trunc(x): $type = concat!("llvm.trunc.", stringify!($type)), x.trunc();
                round_ties_even(x): $type =
                    concat!("llvm.roundeven.", stringify!($type)), x.round_ties_even();
            }
        }
    };
}

exact_instructions!(single f32);
exact_instructions!(double f64);

// Approximations. Unless named otherwise, they take and give zero in place of a subnormal.
instructions! {
    rcp(x): f32 = "llvm.nvvm.rcp.approx.ftz.f", flush(flush(x).recip());
    root(x): f32 = "llvm.nvvm.sqrt.approx.ftz.f", flush(x).sqrt();
    rsqrt(x): f32 = "llvm.nvvm.rsqrt.approx.ftz.f", rsqrt_subnormal(flush(x));
    rsqrt_subnormal(x): f32 = "llvm.nvvm.rsqrt.approx.f", (f64::from(x).sqrt().recip() as f32);
    ex2(x): f32 = "llvm.nvvm.ex2.approx.ftz.f32", flush(x.exp2());
    ex2_subnormal(x): f32 = "llvm.nvvm.ex2.approx.f32", x.exp2();
    lg2(x): f32 = "llvm.nvvm.lg2.approx.ftz.f", flush(x).log2();
    sin(x): f32 = "llvm.nvvm.sin.approx.ftz.f", flush(x).sin();
    cos(x): f32 = "llvm.nvvm.cos.approx.ftz.f", x.cos();
    /// Good to about 20 bits.
    rcp_double(x): f64 = "llvm.nvvm.rcp.approx.ftz.d", coarse(coarse(x).recip());
    /// Good to about 20 bits.
    rsqrt_double(x): f64 = "llvm.nvvm.rsqrt.approx.ftz.d", coarse(coarse(x).sqrt().recip());
}

#[cfg(not(target_arch = "nvptx64"))]
fn flush(x: f32) -> f32 {
    if x.is_subnormal() { 0.0_f32.copysign(x) } else { x }
}

/// The `f64` approximations read and write only the upper 32 bits.
#[cfg(not(target_arch = "nvptx64"))]
fn coarse(x: f64) -> f64 {
    match x {
        _ if x.is_nan() => x,
        _ if x.is_subnormal() => 0.0_f64.copysign(x),
        _ => f64::from_bits(x.to_bits() >> 32 << 32),
    }
}

/// Whether the calling kernel is marked `fast_math`. The compiler makes this a constant.
#[inline(always)]
pub(super) fn is_fast_math() -> bool {
    #[cfg(target_arch = "nvptx64")]
    {
        unsafe extern "C" {
            safe fn __warpsmith_fast_math() -> bool;
        }
        __warpsmith_fast_math()
    }
    #[cfg(not(target_arch = "nvptx64"))]
    false
}
