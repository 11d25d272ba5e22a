//! Copies from global to shared memory that a thread starts now and waits for later. Needs `sm_80`.

use crate::sys::{self, Cache, Immediate};

/// Starts to copy the first `bytes` bytes of `from` to `to`, and to fill the rest of it with zeros.
/// `T` has 4, 8 or 16 bytes.
///
/// # Safety
/// `to` must be in shared memory and `from` in global memory, both aligned to the size of `T`.
/// `bytes` must be at most that size, and as many must be readable. Until a [`wait`] of this thread
/// covers the copy, nothing may use `to` or write `from`. Other threads need a barrier after that.
#[doc(alias("cp.async", "memcpy_async"))]
#[inline(always)]
pub unsafe fn start<T>(to: *mut T, from: *const T, bytes: u32) {
    const { assert!(matches!(size_of::<T>(), 4 | 8 | 16), "a copy has 4, 8 or 16 bytes") };
    // SAFETY: the caller's promise.
    unsafe {
        let (to, from) = (sys::shared_address(to.cast()), sys::global_address(from.cast()));
        sys::copy_start(
            to,
            from,
            bytes,
            const { Immediate(size_of::<T>() as u32) },
            // Only a copy of 16 bytes can bypass the L1 cache.
            const { if size_of::<T>() == 16 { Cache::SecondLevel } else { Cache::Both } },
        );
    }
}

/// Makes a group of the copies that this thread has started since the last group.
#[inline(always)]
pub fn commit() {
    sys::copy_commit();
}

/// Waits for all of this thread's groups but the latest `PENDING`.
#[inline(always)]
pub fn wait<const PENDING: u32>() {
    sys::copy_wait(const { Immediate(PENDING) });
}
