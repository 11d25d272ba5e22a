//! Atomics and cells on the CPU, for closures that run as native code.
//!
//! Every `at` must be valid, aligned to its size, and accessed only through these functions. Every `T` must
//! have 1, 2, 4 or 8 bytes, and be valid with any bits.

use core::hint::black_box;
use core::mem::transmute_copy;
use core::sync::atomic::Ordering::{self, Relaxed, SeqCst};
use core::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicU64};

use super::{Fence, Order, Scope, Update};

/// Evaluates `$body` with `$at` as an atomic of the size of `T`, and each `$value` as its integer. Gives the
/// result as a `T`.
macro_rules! by_size {
    ($at:ident $(, $value:ident)* => $body:expr) => {
        match const { size_of::<T>() } {
            1 => by_size!(@ AtomicU8, u8, $at $(, $value)* => $body),
            2 => by_size!(@ AtomicU16, u16, $at $(, $value)* => $body),
            4 => by_size!(@ AtomicU32, u32, $at $(, $value)* => $body),
            _ => by_size!(@ AtomicU64, u64, $at $(, $value)* => $body),
        }
    };
    (@ $atomic:ty, $bits:ty, $at:ident $(, $value:ident)* => $body:expr) => {
        // SAFETY: the caller's promise.
        unsafe {
            let $at = &*$at.cast::<$atomic>();
            $(let $value: $bits = transmute_copy(&$value);)*
            transmute_copy::<$bits, T>(&$body)
        }
    };
}

/// A dependency's bitcode is optimised for the host before the compiler gets it, and LLVM would drop a
/// marker's operands if it saw that they are constant or unused. So all of them pass through `black_box`.
#[inline]
fn ordering(order: Order, scope: Scope) -> Ordering {
    if black_box((order, scope)).0 == Order::Relaxed { Relaxed } else { SeqCst }
}

#[inline]
pub(crate) unsafe fn atomic_load<T>(at: *const T, order: Order, scope: Scope) -> T {
    let (at, order) = (black_box(at), ordering(order, scope));
    by_size!(at => at.load(order))
}

#[inline]
pub(crate) unsafe fn atomic_store<T>(at: *mut T, value: T, order: Order, scope: Scope) {
    let ((at, value), order) = (black_box((at, value)), ordering(order, scope));
    _ = by_size!(at, value => {
        at.store(value, order);
        value
    });
}

#[inline]
pub(crate) unsafe fn cell_load<T>(at: *const T) -> T {
    // SAFETY: the caller's promise.
    unsafe { atomic_load(at, Order::Relaxed, Scope::Device) }
}

#[inline]
pub(crate) unsafe fn cell_store<T>(at: *mut T, value: T) {
    // SAFETY: the caller's promise.
    unsafe { atomic_store(at, value, Order::Relaxed, Scope::Device) }
}

#[inline]
pub(crate) unsafe fn atomic_exchange<T>(
    at: *mut T,
    current: T,
    new: T,
    order: Order,
    scope: Scope,
) -> T {
    let ((at, current, new), order) = (black_box((at, current, new)), ordering(order, scope));
    by_size!(at, current, new => at.compare_exchange(current, new, order, order).unwrap_or_else(|old| old))
}

#[inline]
#[allow(clippy::useless_conversion, reason = "the integer has any of four sizes")]
pub(crate) unsafe fn atomic_update<T>(
    at: *mut T,
    value: T,
    update: Update,
    order: Order,
    scope: Scope,
) -> T {
    let ((at, value, update), order) = (black_box((at, value, update)), ordering(order, scope));
    by_size!(at, value => match update {
        Update::Swap => at.swap(value, order),
        Update::Add => at.fetch_add(value, order),
        Update::And => at.fetch_and(value, order),
        Update::Or => at.fetch_or(value, order),
        Update::Xor => at.fetch_xor(value, order),
        Update::MinUnsigned => at.fetch_min(value, order),
        Update::MaxUnsigned => at.fetch_max(value, order),
        Update::MinSigned => at.update(order, order, |old| old.cast_signed().min(value.cast_signed()).cast_unsigned()),
        Update::MaxSigned => at.update(order, order, |old| old.cast_signed().max(value.cast_signed()).cast_unsigned()),
        Update::AddFloat => at.update(order, order, |old| add_floats::<T>(old.into(), value.into()) as _),
    })
}

/// Adds the floats of the size of `T` that have these bits.
#[inline]
fn add_floats<T>(a: u64, b: u64) -> u64 {
    match size_of::<T>() {
        4 => (f32::from_bits(a as u32) + f32::from_bits(b as u32)).to_bits().into(),
        _ => (f64::from_bits(a) + f64::from_bits(b)).to_bits(),
    }
}

#[inline]
pub(crate) fn fence(strength: Fence, scope: Scope) {
    black_box((strength, scope));
    core::sync::atomic::fence(SeqCst);
}
