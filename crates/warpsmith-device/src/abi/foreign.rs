//! Kernels with Rust CUDA's calling convention, which `cuda_std` describes through this module.
//!
//! Such a kernel is always unsafe, and takes any `Copy` type: a slice as a pointer and a length, a
//! reference as a pointer, and anything else as its bytes.

use core::mem::transmute_copy;
use core::ptr::slice_from_raw_parts_mut;

use super::{Args, Element, Floats, KernelInfo, Kind, ParamInfo, Part};

/// How a parameter is passed.
#[derive(Clone, Copy)]
pub struct Form {
    kind: Kind,
    parts: &'static [Part],
    /// The kind and parts to use if nothing can write what the parameter points to.
    read_only: (Kind, &'static [Part]),
    element: Element,
    is_value: bool,
}

impl Form {
    /// The bytes of a `T`.
    pub const fn value<T>() -> Self {
        let parts = &const { [Part::value::<T>()] };
        Self { is_value: true, ..Self::new::<T>(Kind::Value, parts, (Kind::Value, parts)) }
    }

    /// A raw pointer to `T`.
    pub const fn pointer<T>(kind: Kind) -> Self {
        Self::new::<T>(kind, &[Part::POINTER], (kind, &[Part::POINTER]))
    }

    /// A reference to `T`.
    pub const fn reference<T>() -> Self {
        let read_only = &const { [Part::read_only::<T>()] };
        Self::new::<T>(Kind::MutableReference, &[Part::POINTER], (Kind::Reference, read_only))
    }

    /// A reference or pointer to `[T]`.
    pub const fn slice<T>() -> Self {
        let read_only = &const { [Part::read_only::<T>(), Part::USIZE] };
        Self::new::<T>(Kind::MutableSlice, &[Part::POINTER, Part::USIZE], (Kind::Slice, read_only))
    }

    const fn new<T>(
        kind: Kind,
        parts: &'static [Part],
        read_only: (Kind, &'static [Part]),
    ) -> Self {
        Self { kind, parts, read_only, element: Element::of::<T>(), is_value: false }
    }

    /// Describes a parameter of this form.
    pub const fn param(self, name: &'static str, is_read_only: bool) -> ParamInfo {
        let (kind, parts) = if is_read_only { self.read_only } else { (self.kind, self.parts) };
        ParamInfo::new(name, kind, parts, 0, self.element)
    }

    /// # Safety
    /// This must be the form of `T`, and the next parts must hold a valid one.
    #[inline(always)]
    pub unsafe fn take<T: Copy>(self, args: &Args) -> T {
        // SAFETY: the caller's promise. Pointers to slices have one layout, whatever the elements.
        unsafe {
            match self.parts.len() {
                _ if self.is_value => args.value(),
                1 => transmute_copy(&args.pointer::<u8>()),
                _ => transmute_copy(&slice_from_raw_parts_mut(args.pointer::<u8>(), args.value())),
            }
        }
    }
}

/// Describes a kernel. Its path is just its name.
pub const fn kernel(name: &'static str, params: &'static [ParamInfo]) -> KernelInfo {
    KernelInfo {
        path: name,
        params,
        block: [0; 3],
        max_threads: 0,
        min_blocks: 0,
        floats: Floats::Contracted,
        is_unsafe: true,
        is_rust_cuda: true,
        stack: 0,
        arch: "",
        cluster: [0; 3],
    }
}
