//! Shared memory. An array of fixed size is a static with `#[address_space(shared)]`.

/// The start of the shared memory whose size the launch gives: uninitialised, and aligned to 16.
#[crate::gpu_only]
#[inline(always)]
pub fn dynamic_shared_mem<T>() -> *mut T {
    #[repr(C, align(16))]
    struct Start([u8; 0]);
    unsafe extern "C" {
        // The compiler knows this name.
        #[link_name = warpsmith_device::abi::symbol!(dynamic_shared)]
        static mut START: Start;
    }
    (&raw mut START).cast()
}

/// A pointer to uninitialised shared memory for `$len` elements, which belongs to this call site.
#[macro_export]
macro_rules! shared_array {
    ($element:ty; $len:expr) => {{
        #[$crate::address_space(shared)]
        static mut __SHARED_ARRAY: ::core::mem::MaybeUninit<[$element; $len]> =
            ::core::mem::MaybeUninit::uninit();
        (&raw mut __SHARED_ARRAY).cast::<$element>()
    }};
}
