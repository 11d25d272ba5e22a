//! The bytes of values that may have padding.

/// The `len` bytes at `start`. Rust leaves padding undefined, and here it is whatever the memory holds.
///
/// # Safety
/// The bytes must be readable, and nothing may write them for `'a`.
#[inline]
pub(crate) unsafe fn bytes_at<'a>(mut start: *const u8, len: usize) -> &'a [u8] {
    // SAFETY: the caller's promise. For all that rustc knows, the assembly gives the address of a copy in
    // which every byte is defined.
    unsafe {
        std::arch::asm!("/* {} */", inout(reg) start, options(nostack, preserves_flags, readonly));
        std::slice::from_raw_parts(start, len)
    }
}

/// The bytes of a `value`.
#[inline]
pub(crate) fn bytes_of<T: Copy>(value: &T) -> &[u8] {
    // SAFETY: the value is borrowed, and a `Copy` type has no cell through which to write it.
    unsafe { bytes_at(std::ptr::from_ref(value).cast(), size_of::<T>()) }
}
