//! Chooses the vector instructions of the host's processor, when the program runs.

/// Whether the host has AVX2 and FMA.
#[inline(always)]
pub(crate) fn has_avx2() -> bool {
    #[cfg(target_arch = "x86_64")]
    return is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma");
    #[cfg(not(target_arch = "x86_64"))]
    false
}

/// Runs `f` compiled for AVX2 and FMA where the host has them. Mark `f` `#[inline(always)]`.
#[inline(always)]
pub(crate) fn vectorized<T>(f: impl FnOnce() -> T) -> T {
    #[cfg(target_arch = "x86_64")]
    if has_avx2() {
        #[target_feature(enable = "avx2,fma")]
        fn with_avx2<T>(f: impl FnOnce() -> T) -> T {
            f()
        }
        // SAFETY: both features were just detected.
        return unsafe { with_avx2(f) };
    }
    // Out of line, so that its stack frame costs the other path nothing.
    #[inline(never)]
    fn portable<T>(f: impl FnOnce() -> T) -> T {
        f()
    }
    portable(f)
}
