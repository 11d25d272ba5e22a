//! The types that can cross between the host and the GPU, and between threads.

/// A `Copy` type without pointers, which means the same on the host and in every thread.
///
/// It holds of every [`Pod`](crate::Pod) type, of `bool`, `char`, `NonZero` and `cmp::Ordering`, and of
/// arrays, tuples, `Option`s and `Result`s of such types. [Derive](macro@crate::DeviceCopy) it for your own
/// structs and enums.
///
/// Such a type can be a parameter, an element of a buffer or a view, and a value in a shuffle, a reduction
/// or a scan. What could make an invalid value needs `Pod`: zeroing, cells, chunks and casts.
///
/// On the host, stable Rust cannot tell these types from other `Copy` types in a generic function. So
/// there the bound admits them all, and one with a pointer is refused when its kernel is compiled.
///
/// # Safety
/// The type must hold no reference and no pointer.
#[cfg_attr(target_arch = "nvptx64", marker)]
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be copied to another thread or to the host",
    label = "this needs a `Copy` type without pointers",
    note = "if this is a type of your own, give it `#[derive(Clone, Copy, DeviceCopy)]`",
    note = "in place of a reference or a view, pass an index or the value"
)]
pub unsafe trait DeviceCopy: Copy + 'static {}

// SAFETY: `require` and the compiler's check of parameters keep the promise.
#[cfg(not(target_arch = "nvptx64"))]
#[diagnostic::do_not_recommend]
unsafe impl<T: Copy + 'static> DeviceCopy for T {}

/// The GPU's build may use unstable features, and the impls of a marker trait may overlap.
#[cfg(target_arch = "nvptx64")]
mod exact {
    use super::DeviceCopy;

    macro_rules! without_pointers {
        ($([$($generics:tt)*] $type:ty,)*) => {$(
            // SAFETY: it holds only numbers, and types that are `DeviceCopy`.
            #[diagnostic::do_not_recommend]
            unsafe impl<$($generics)*> DeviceCopy for $type {}
        )*};
    }
    without_pointers! {
        [T: bytemuck::Pod] T,
        [T: bytemuck::PodInOption] T,
        [] bool,
        [] char,
        [] core::cmp::Ordering,
        [T: DeviceCopy, const N: usize] [T; N],
        [T: DeviceCopy] Option<T>,
        [T: DeviceCopy, E: DeviceCopy] Result<T, E>,
    }
}

/// Whatever hands a `T` to another thread calls this. In the host's own crate, the compiler then looks
/// for pointers in the debug information of `T`.
#[inline(always)]
#[allow(clippy::extra_unused_type_parameters, reason = "the compiler reads it")]
pub(crate) fn require<T: DeviceCopy>() {
    crate::sys::require_no_pointers();
}
