//! The allocator behind `alloc`, on the driver's device heap. The compiler uses it unless the
//! kernel crate has a `#[global_allocator]`.

use core::ptr::null_mut;

use crate::abi::symbol;
use crate::sys;

/// What the driver aligns every allocation to.
const ALIGN: usize = 16;

#[unsafe(export_name = symbol!(allocator alloc))]
unsafe extern "C" fn alloc(size: usize, align: usize) -> *mut u8 {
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

#[unsafe(export_name = symbol!(allocator dealloc))]
unsafe extern "C" fn dealloc(memory: *mut u8, _size: usize, align: usize) {
    // SAFETY: the memory came from `alloc` with this alignment.
    unsafe {
        sys::free(if align <= ALIGN { memory } else { memory.cast::<*mut u8>().sub(1).read() })
    }
}

#[unsafe(export_name = symbol!(allocator alloc_zeroed))]
unsafe extern "C" fn alloc_zeroed(size: usize, align: usize) -> *mut u8 {
    // SAFETY: the caller passes a layout, and new memory has `size` bytes.
    unsafe {
        let memory = alloc(size, align);
        if !memory.is_null() {
            memory.write_bytes(0, size);
        }
        memory
    }
}

#[unsafe(export_name = symbol!(allocator realloc))]
unsafe extern "C" fn realloc(old: *mut u8, size: usize, align: usize, new_size: usize) -> *mut u8 {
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

#[unsafe(export_name = symbol!(allocator alloc_error_handler))]
extern "C" fn alloc_error_handler(size: usize, _align: usize) -> ! {
    panic!("memory allocation of {size} bytes failed: the device heap is full")
}

#[unsafe(export_name = symbol!(allocator no_alloc_shim_is_unstable_v2))]
extern "C" fn no_alloc_shim_is_unstable_v2() {}
