//! The types of `#[constant]` and `#[global]` statics.

use core::cell::UnsafeCell;
use core::ops::Deref;

use crate::Mutable;
use crate::abi::Pod;
use crate::abi::StaticInfo;

/// A value and, on the host, what finds it in a module. On the GPU it is just the value.
#[repr(C)]
struct Named<T> {
    // The value is in a cell so that no compiler assumes that it keeps its initial value.
    value: UnsafeCell<T>,
    #[cfg(not(target_arch = "nvptx64"))]
    info: &'static StaticInfo,
}

// SAFETY: `Constant` only reads the value, and `Global` reaches it through a `Sync` type.
unsafe impl<T: Pod> Sync for Named<T> {}

impl<T> Named<T> {
    const fn new(_info: &'static StaticInfo, value: T) -> Self {
        Self {
            value: UnsafeCell::new(value),
            #[cfg(not(target_arch = "nvptx64"))]
            info: _info,
        }
    }
}

/// A static in constant memory, made by [`constant`](crate::constant). Kernels read it through
/// `Deref`, and the host sets it between launches.
#[doc(alias = "__constant__")]
#[repr(transparent)]
pub struct Constant<T: Pod>(Named<T>);

impl<T: Pod> Constant<T> {
    #[doc(hidden)]
    pub const fn __new(info: &'static StaticInfo, value: T) -> Self {
        Self(Named::new(info, value))
    }
}

impl<T: Pod> Deref for Constant<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        // SAFETY: the host writes the device's copy only between the launches that use it.
        unsafe { &*self.0.value.get() }
    }
}

/// A static in global memory, made by [`global`](crate::global). Kernels use it through `Deref`,
/// and the host sets and reads it between launches.
#[doc(alias = "__device__")]
#[repr(transparent)]
pub struct Global<A: Mutable>(Named<A::Value>);

impl<A: Mutable> Global<A> {
    /// # Safety
    /// The result must be a static, since atomic instructions cannot reach a thread's stack.
    #[doc(hidden)]
    pub const unsafe fn __new(info: &'static StaticInfo, value: A::Value) -> Self {
        Self(Named::new(info, value))
    }
}

impl<A: Mutable> Deref for Global<A> {
    type Target = A;

    #[inline(always)]
    fn deref(&self) -> &A {
        // SAFETY: `A` is laid out as its value, and is made to be shared.
        unsafe { &*self.0.value.get().cast() }
    }
}

#[cfg(not(target_arch = "nvptx64"))]
impl<T: Pod> crate::abi::Symbol for Constant<T> {
    type Value = T;

    fn info(&self) -> &'static StaticInfo {
        self.0.info
    }
}

#[cfg(not(target_arch = "nvptx64"))]
impl<A: Mutable> crate::abi::Symbol for Global<A> {
    type Value = A::Value;

    fn info(&self) -> &'static StaticInfo {
        self.0.info
    }
}

/// Seals `Symbol`, so that only [`Constant`] and [`Global`] implement it.
#[cfg(not(target_arch = "nvptx64"))]
pub trait Sealed {}
#[cfg(not(target_arch = "nvptx64"))]
impl<T: Pod> Sealed for Constant<T> {}
#[cfg(not(target_arch = "nvptx64"))]
impl<A: Mutable> Sealed for Global<A> {}
