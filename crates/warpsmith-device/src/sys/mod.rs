//! The markers, through which this crate reaches the GPU: one for each row of the table of operations.
//!
//! The compiler puts its own code in the place of every call of one. So a marker's body runs only on
//! the host, where it panics unless [`stand_ins`] has a function of its name.

mod stand_ins;

pub(crate) use warpsmith_abi::operations::{
    Cache, Fence, Half, Immediate, Layout, Order, Resize, Scope, Update,
};

macro_rules! markers {
    ($(
        $(#[$doc:meta])*
        $op:ident: $safety:ident fn $name:ident $(<$generic:ident>)? ($($param:ident: $type:ty),*) $(-> $result:ty)?
            = $reach:expr, $uniformity:expr, $memory:expr, $lowering:expr;
    )*) => {
        $(marker! {
            $safety [
                $(#[$doc])*
                #[cfg_attr(target_arch = "nvptx64", inline(never))]
                #[cfg_attr(not(target_arch = "nvptx64"), inline)]
                #[allow(clippy::too_many_arguments)]
            ]
            fn $name $(<$generic>)? ($($param: $type),*) $(-> $result)? {
                stand_ins::$name($($param),*)
            }
        })*

        /// What a marker does on the host if it has no stand-in.
        #[allow(dead_code, clippy::too_many_arguments)]
        mod refusals {
            use super::*;
            $(#[inline] pub(crate) fn $name $(<$generic>)? ($(_: $type),*) $(-> $result)? { gpu_only() })*
        }
    };
}

macro_rules! marker {
    (safe [$($attributes:tt)*] $($function:tt)*) => { $($attributes)* pub(crate) $($function)* };
    (unsafe [$($attributes:tt)*] $($function:tt)*) => { $($attributes)* pub(crate) unsafe $($function)* };
}

warpsmith_abi::operations!(markers);

fn gpu_only() -> ! {
    panic!("this function needs a GPU thread, but the host called it; call it from a #[kernel]")
}

// The driver defines these.
#[cfg(target_arch = "nvptx64")]
unsafe extern "C" {
    pub(crate) fn vprintf(format: *const u8, arguments: *const u8) -> i32;
    pub(crate) fn malloc(size: usize) -> *mut u8;
    pub(crate) fn free(memory: *mut u8);
}
