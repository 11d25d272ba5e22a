//! Chooses the form of each atomic operation from its type, ordering and scope.
//!
//! Every unsafe function here needs `at` to be aligned and in global or shared memory.

use core::sync::atomic::Ordering::{self, AcqRel, Acquire, Relaxed, Release, SeqCst};

use bytemuck::Pod;

use crate::sys::{self, Fence, Order, Scope, Update};

/// Seals `Scope`.
pub trait Scoped {
    const SCOPE: Scope;
}

/// Seals `Atomics`.
pub trait Lifted {}

#[inline(always)]
pub(super) fn fence<S: Scoped>(order: Ordering) {
    match order {
        Relaxed => {}
        SeqCst => sys::fence(const { Fence::SeqCst }, S::SCOPE),
        _ => sys::fence(const { Fence::AcqRel }, S::SCOPE),
    }
}

/// Emits the fence that precedes a `SeqCst` access. PTX has no sequentially consistent accesses, so
/// each is a fence and then an ordered access.
#[inline(always)]
pub(super) fn leading_fence<S: Scoped>(order: Ordering) {
    if matches!(order, SeqCst) {
        fence::<S>(SeqCst);
    }
}

/// Calls a marker that both reads and writes. The compiler needs its ordering to be a constant.
macro_rules! ordered {
    ($order:ident, $marker:ident($($argument:expr),*)) => {{
        leading_fence::<S>($order);
        // SAFETY: the caller's promise about the address.
        unsafe {
            match $order {
                Relaxed => sys::$marker($($argument,)* const { Order::Relaxed }, S::SCOPE),
                Acquire => sys::$marker($($argument,)* const { Order::Acquire }, S::SCOPE),
                Release => sys::$marker($($argument,)* const { Order::Release }, S::SCOPE),
                _ => sys::$marker($($argument,)* const { Order::AcqRel }, S::SCOPE),
            }
        }
    }};
}
pub(super) use ordered;

macro_rules! update {
    ($name:ident, $update:ident) => {
        #[inline(always)]
        unsafe fn $name<S: Scoped>(at: *mut Self, value: Self, order: Ordering) -> Self {
            ordered!(order, atomic_update(at, value, const { Update::$update }))
        }
    };
}

/// Defines an update that the hardware lacks, from a method of the value.
macro_rules! by_retrying {
    ($name:ident, $method:ident) => {
        #[inline(always)]
        unsafe fn $name<S: Scoped>(at: *mut Self, value: Self, order: Ordering) -> Self {
            // SAFETY: the caller's promise.
            unsafe { retry::<Self, S>(at, order, |old| old.$method(value)) }
        }
    };
}
pub(super) use by_retrying;

/// Seals `AtomicValue`.
pub trait Value: Pod + Sync {
    /// The integer with the same bits.
    type Bits: Pod + Eq;

    fn negated(self) -> Self;
    unsafe fn add<S: Scoped>(at: *mut Self, value: Self, order: Ordering) -> Self;
    unsafe fn lower<S: Scoped>(at: *mut Self, value: Self, order: Ordering) -> Self;
    unsafe fn raise<S: Scoped>(at: *mut Self, value: Self, order: Ordering) -> Self;
    update!(swap, Swap);

    #[inline(always)]
    unsafe fn load<S: Scoped>(at: *mut Self, order: Ordering) -> Self {
        leading_fence::<S>(order);
        // SAFETY: the caller's promise.
        unsafe {
            match order {
                Acquire | AcqRel | SeqCst => {
                    sys::atomic_load(at, const { Order::Acquire }, S::SCOPE)
                }
                _ => sys::atomic_load(at, const { Order::Relaxed }, S::SCOPE),
            }
        }
    }

    #[inline(always)]
    unsafe fn store<S: Scoped>(at: *mut Self, value: Self, order: Ordering) {
        leading_fence::<S>(order);
        // SAFETY: the caller's promise.
        unsafe {
            match order {
                Release | AcqRel | SeqCst => {
                    sys::atomic_store(at, value, const { Order::Release }, S::SCOPE)
                }
                _ => sys::atomic_store(at, value, const { Order::Relaxed }, S::SCOPE),
            }
        }
    }

    #[inline(always)]
    unsafe fn exchange_if<S: Scoped>(
        at: *mut Self,
        current: Self,
        new: Self,
        order: Ordering,
    ) -> Result<Self, Self> {
        let old = ordered!(order, atomic_exchange(at, current, new));
        let is_replaced = bytemuck::cast::<Self, Self::Bits>(old) == bytemuck::cast(current);
        if is_replaced { Ok(old) } else { Err(old) }
    }
}

/// Seals `AtomicInteger`.
pub trait Integer: Value {
    update!(and, And);
    update!(or, Or);
    update!(xor, Xor);
}

macro_rules! integers {
    ($($type:ty: $min:ident $max:ident,)*) => {$(
        impl Value for $type {
            type Bits = Self;
            update!(add, Add);
            update!(lower, $min);
            update!(raise, $max);

            #[inline(always)]
            fn negated(self) -> Self {
                self.wrapping_neg()
            }
        }

        impl Integer for $type {}
    )*};
}
integers! {
    u32: MinUnsigned MaxUnsigned,
    i32: MinSigned MaxSigned,
    u64: MinUnsigned MaxUnsigned,
    i64: MinSigned MaxSigned,
}

macro_rules! floats {
    ($($type:ty: $bits:ty),*) => {$(
        impl Value for $type {
            type Bits = $bits;
            update!(add, AddFloat);

            #[inline(always)]
            fn negated(self) -> Self {
                -self
            }

            by_retrying!(lower, min);
            by_retrying!(raise, max);
        }
    )*};
}
floats!(f32: u32, f64: u64);

/// Applies an update that the hardware lacks, with a compare-and-swap loop.
#[inline(always)]
pub(super) unsafe fn retry<T: Value, S: Scoped>(
    at: *mut T,
    order: Ordering,
    update: impl Fn(T) -> T,
) -> T {
    // SAFETY: the caller's promise.
    unsafe {
        let mut seen = T::load::<S>(at, Relaxed);
        loop {
            match T::exchange_if::<S>(at, seen, update(seen), order) {
                Ok(old) => return old,
                Err(now) => seen = now,
            }
        }
    }
}
