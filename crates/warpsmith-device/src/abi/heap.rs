//! The allocator behind `alloc`, on the driver's device heap. The compiler uses it unless the
//! kernel crate has a `#[global_allocator]`.
#![allow(clippy::missing_safety_doc, reason = "each has the contract of `GlobalAlloc`")]

use core::ptr::null_mut;

use crate::sys;

/// What the driver aligns every allocation to.
const ALIGN: usize = 16;

/// As `alloc`'s `__rust_alloc`.
#[inline]
pub unsafe fn alloc(size: usize, align: usize) -> *mut u8 {
    // An atomic of 8 or 16 bits is an operation on the word around it, which must exist.
    let size = size.next_multiple_of(4);
    // SAFETY: a layout's size is at most `isize::MAX`, so adding its alignment does not overflow.
    // Over-aligned memory starts at least `ALIGN` bytes into its allocation, which leaves room to
    // note where that is.
    unsafe {
        if align <= ALIGN {
            return sys::malloc(size);
        }
        let start = sys::malloc(size + align);
        if start.is_null() {
            return null_mut();
        }
        let aligned = start.add(align - start.addr() % align);
        aligned.cast::<*mut u8>().sub(1).write(start);
        aligned
    }
}

/// As `alloc`'s `__rust_dealloc`.
#[inline]
pub unsafe fn dealloc(memory: *mut u8, _size: usize, align: usize) {
    // SAFETY: the memory came from `alloc` with this alignment.
    unsafe {
        sys::free(if align <= ALIGN { memory } else { memory.cast::<*mut u8>().sub(1).read() })
    }
}

/// As `alloc`'s `__rust_alloc_zeroed`.
#[inline]
pub unsafe fn alloc_zeroed(size: usize, align: usize) -> *mut u8 {
    // SAFETY: the caller passes a layout, and new memory has `size` bytes.
    unsafe {
        let memory = alloc(size, align);
        if !memory.is_null() {
            memory.write_bytes(0, size);
        }
        memory
    }
}

/// As `alloc`'s `__rust_realloc`.
#[inline]
pub unsafe fn realloc(old: *mut u8, size: usize, align: usize, new_size: usize) -> *mut u8 {
    // SAFETY: the caller passes live memory with its layout, and both have the bytes that are copied.
    unsafe {
        let new = alloc(new_size, align);
        if !new.is_null() {
            new.copy_from_nonoverlapping(old, size.min(new_size));
            dealloc(old, size, align);
        }
        new
    }
}

/// As `alloc`'s `__rust_alloc_error_handler`.
#[inline]
pub unsafe fn alloc_error_handler(size: usize, _align: usize) -> ! {
    panic!("memory allocation of {size} bytes failed: the device heap is full")
}

/// As `alloc`'s `__rust_no_alloc_shim_is_unstable_v2`.
#[inline]
pub unsafe fn no_alloc_shim_is_unstable_v2() {}
