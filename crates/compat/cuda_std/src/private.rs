//! What the macros expand to.

use core::marker::PhantomData;

pub use warpsmith_device::abi;
use warpsmith_device::abi::Kind;
use warpsmith_device::abi::foreign::Form;

/// Tells how a parameter's type is passed. Where no inherent constant applies, rustc takes that of
/// [`Fallback`].
pub struct Probe<T>(PhantomData<T>);

pub trait Fallback {
    const FORM: Form;
    const READ_ONLY: bool = false;
}

impl<T> Fallback for Probe<T> {
    const FORM: Form = Form::value::<T>();
}

macro_rules! forms {
    ($($(for $element:ident,)? ($type:ty) => $form:expr;)*) => {$(
        impl<$($element)?> Probe<$type> {
            pub const FORM: Form = $form;
        }
    )*};
}
forms! {
    for T, (*const T) => Form::pointer::<T>(Kind::ConstPointer);
    for T, (*mut T) => Form::pointer::<T>(Kind::MutPointer);
    for T, (&T) => Form::reference::<T>();
    for T, (*const [T]) => Form::slice::<T>();
    for T, (*mut [T]) => Form::slice::<T>();
    for T, (&[T]) => Form::slice::<T>();
    (&str) => Form::slice::<u8>();
}

#[cfg(target_arch = "nvptx64")]
impl<T: ?Sized + core::marker::Freeze> Probe<&T> {
    pub const READ_ONLY: bool = true;
}

/// # Safety
/// Always safe; unsafe so that `ptx!` needs the same block on both targets.
#[cfg(not(target_arch = "nvptx64"))]
pub(crate) unsafe fn no_gpu<T>() -> T {
    panic!("this function of `cuda_std` runs only on the GPU")
}

/// Has the driver print the message, and fail the launch. `file` ends in NUL.
#[cfg(target_arch = "nvptx64")]
#[cold]
pub fn assertion_failed(message: core::fmt::Arguments<'_>, file: &str, line: u32) -> ! {
    let message = alloc::format!("{message}\0");
    // SAFETY: all three strings end in NUL.
    unsafe {
        crate::io::__assertfail(message.as_ptr(), file.as_ptr(), line, c"".as_ptr().cast(), 1)
    };
    unreachable!()
}
