//! Device buffers, as a closure captures them.

use core::marker::PhantomData;
use core::ops::Deref;

use crate::{Mutable, sys};

/// What both handles hold. The compiler overwrites the first two words in each thread's copy.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct RawCapture {
    /// On the GPU, the first element. On the host, the runtime's record of the buffer.
    pub pointer: *const (),
    /// The number of elements.
    pub len: usize,
    /// On the host, the first element's offset in the buffer, in bytes.
    pub start: usize,
}

impl RawCapture {
    /// The `start` of a handle in code that the runtime runs on the CPU. Its `pointer` is the first element.
    pub const NATIVE: usize = usize::MAX;
}

/// A device buffer of any `DeviceCopy` type that a kernel writes through a raw pointer.
#[repr(transparent)]
#[derive(Clone, Copy, Debug)]
pub struct CapturedRaw<'a, T>(pub RawCapture, pub PhantomData<&'a [T]>);

/// A device buffer that a closure can capture and read. In a kernel it is a `&[T]`.
///
/// `Buffer::capture` makes one. The host cannot reach the elements through it, and panics if it tries.
#[repr(transparent)]
pub struct Captured<'a, T>(RawCapture, PhantomData<&'a [T]>);

/// A device buffer that a closure can capture and write. In a kernel it is a `&[A]` of atomics or cells.
///
/// `Buffer::capture_atomics` and `capture_cells` make one. The host cannot reach the elements through it,
/// and panics if it tries.
#[repr(transparent)]
pub struct CapturedMut<'a, A: Mutable>(RawCapture, PhantomData<&'a [A]>);

macro_rules! handles {
    ($($handle:ident<$element:ident: $bound:path>),*) => {$(
        impl<$element: $bound> $handle<'_, $element> {
            /// # Safety
            /// `raw` must be as the runtime reads it, for a buffer that is borrowed while this lives.
            #[doc(hidden)]
            pub unsafe fn __new(raw: RawCapture) -> Self {
                Self(raw, PhantomData)
            }

            #[doc(hidden)]
            #[inline(always)]
            pub fn __raw(&self) -> RawCapture {
                self.0
            }

            /// The number of elements, which the host can ask for too.
            #[inline(always)]
            pub fn len(&self) -> usize {
                self.0.len
            }

            /// Whether there are no elements.
            #[inline(always)]
            pub fn is_empty(&self) -> bool {
                self.0.len == 0
            }
        }

        impl<$element: $bound> Deref for $handle<'_, $element> {
            type Target = [$element];

            #[inline(always)]
            fn deref(&self) -> &[$element] {
                if self.0.start != RawCapture::NATIVE {
                    core::hint::cold_path();
                    sys::require_gpu();
                }
                // SAFETY: this is a kernel or its native form, which has the handle from a launch that
                // tracks the buffer.
                unsafe { core::slice::from_raw_parts(self.0.pointer.cast(), self.0.len) }
            }
        }

        impl<$element: $bound> Clone for $handle<'_, $element> {
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<$element: $bound> Copy for $handle<'_, $element> {}

        impl<$element: $bound> core::fmt::Debug for $handle<'_, $element> {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                f.debug_struct(stringify!($handle)).field("len", &self.0.len).finish_non_exhaustive()
            }
        }

        // SAFETY: the handle stands for a shared borrow of a buffer, which any thread may have.
        unsafe impl<$element: $bound> Send for $handle<'_, $element> {}
        // SAFETY: as above.
        unsafe impl<$element: $bound> Sync for $handle<'_, $element> {}
    )*};
}
handles!(Captured<T: Copy>, CapturedMut<A: Mutable>);
