//! Atomics of 16-bit floats, alone and in pairs. The hardware only adds them.

use core::sync::atomic::Ordering::{self, Acquire, Relaxed, Release};

use half::{bf16, f16};

use super::ops::{Scoped, Value, by_retrying, leading_fence, ordered, retry};
use crate::sys::{self, Order, Packing};
use crate::{bf16x2, f16x2};

/// Each of these types is passed to a function as the integer of its size, which is what a marker needs.
macro_rules! halves {
    ($($type:ty: $bits:ty, $packing:ident, adds from $first:literal;)*) => {$(
        impl Value for $type {
            type Bits = $bits;

            #[inline(always)]
            fn negated(self) -> Self {
                -self
            }

            #[inline(always)]
            unsafe fn add<S: Scoped>(at: *mut Self, value: Self, order: Ordering) -> Self {
                if sys::architecture() < $first {
                    // SAFETY: the caller's promise.
                    return unsafe { retry::<Self, S>(at, order, |old| old + value) };
                }
                ordered!(order, atomic_add_halves(at, value, const { Packing::$packing }))
            }

            by_retrying!(lower, min);
            by_retrying!(raise, max);

            #[inline(always)]
            unsafe fn swap<S: Scoped>(at: *mut Self, value: Self, order: Ordering) -> Self {
                // SAFETY: the caller's promise.
                unsafe {
                    match const { size_of::<Self>() } {
                        4 => bytemuck::cast(u32::swap::<S>(at.cast(), bytemuck::cast(value), order)),
                        _ => retry::<Self, S>(at, order, |_| value),
                    }
                }
            }
        }
    )*};
}
halves! {
    f16: u16, F16, adds from 70;
    bf16: u16, Bf16, adds from 90;
    f16x2: u32, F16Pair, adds from 70;
    bf16x2: u32, Bf16Pair, adds from 90;
}
