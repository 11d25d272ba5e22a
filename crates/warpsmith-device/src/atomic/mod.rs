//! Atomics with a scope, and fences.
//!
//! The atomics of `core` work in kernels too. These add floats, and scopes narrower than the system.

mod halves;
mod ops;

use core::cell::UnsafeCell;
use core::marker::PhantomData;
#[doc(no_inline)]
pub use core::sync::atomic::Ordering;

use self::ops::{Integer, Lifted, Scoped, Value};
use crate::cell::Sealed;
use crate::{Block, Mutable, sys};

/// All the threads on this device.
#[derive(Clone, Copy, Debug)]
pub enum Device {}

/// All the threads on every device, and the host.
#[derive(Clone, Copy, Debug)]
pub enum System {}

/// The threads for which an operation is atomic and ordered: [`Block`], [`Device`] or [`System`].
///
/// Between threads outside each other's scope an access is as a [`Cell`](crate::Cell)'s.
pub trait Scope: Scoped + 'static {}

macro_rules! scopes {
    ($($scope:ident),*) => {$(
        impl Scope for $scope {}
        impl Scoped for $scope {
            const SCOPE: sys::Scope = sys::Scope::$scope;
        }
    )*};
}
scopes!(Block, Device, System);

/// A type that an [`Atomic`] can hold: a 32-bit or 64-bit integer or float, `f16`, `bf16`, or a
/// [pair](crate::f16x2) of those two.
pub trait AtomicValue: Value {}
impl<T: Value> AtomicValue for T {}

/// An integer that an [`Atomic`] can hold.
pub trait AtomicInteger: AtomicValue + Integer {}
impl<T: Integer> AtomicInteger for T {}

/// An [`AtomicValue`], or an array of them in any number of dimensions.
pub trait Atomics: Lifted {
    /// The same with an [`Atomic`] of the block's scope in the place of each number.
    type InBlock: Mutable<Value = Self>;
}

impl<T: AtomicValue> Lifted for T {}
impl<T: AtomicValue> Atomics for T {
    type InBlock = Atomic<T, Block>;
}

impl<T: Atomics, const N: usize> Lifted for [T; N] {}
impl<T: Atomics, const N: usize> Atomics for [T; N] {
    type InBlock = [T::InBlock; N];
}

/// Orders this thread's accesses for the threads in scope `S`. `Relaxed` does nothing.
#[doc(alias("__threadfence", "__threadfence_block", "__threadfence_system"))]
#[inline(always)]
pub fn fence<S: Scope>(order: Ordering) {
    ops::fence::<S>(order);
}

/// A number in global or shared memory that threads update atomically, as with `core`'s atomics.
///
/// Integers wrap. Where an ordering does not apply to an operation, as `Release` to a load, that
/// part of it is ignored. Compare-and-exchange compares bits.
#[repr(transparent)]
pub struct Atomic<T, S = Device>(UnsafeCell<T>, PhantomData<fn() -> S>);

// SAFETY: every access is assembly that LLVM cannot see into, and any bits are a valid `T`.
unsafe impl<T: AtomicValue, S: Scope> Sync for Atomic<T, S> {}

impl<T: AtomicValue, S: Scope> Sealed for Atomic<T, S> {}
impl<T: AtomicValue, S: Scope> Mutable for Atomic<T, S> {
    type Value = T;
}

macro_rules! updates {
    ($($(#[$doc:meta])* $name:ident = $op:ident;)*) => {$(
        $(#[$doc])*
        #[inline(always)]
        pub fn $name(&self, value: T, order: Ordering) -> T {
            // SAFETY: the value is aligned, in global or shared memory, and only used through `ops`.
            unsafe { T::$op::<S>(self.0.get(), value, order) }
        }
    )*};
}

impl<T: AtomicValue, S: Scope> Atomic<T, S> {
    /// Reads the value.
    #[inline(always)]
    pub fn load(&self, order: Ordering) -> T {
        // SAFETY: as in `updates`.
        unsafe { T::load::<S>(self.0.get(), order) }
    }

    /// Writes the value.
    #[inline(always)]
    pub fn store(&self, value: T, order: Ordering) {
        // SAFETY: as in `updates`.
        unsafe { T::store::<S>(self.0.get(), value, order) }
    }

    updates! {
        /// Writes `value`, and returns the old one.
        #[doc(alias = "atomicExch")]
        swap = swap;
        /// Adds `value`, and returns the old one. For `f32` in global memory the hardware treats
        /// subnormal numbers as zero. For `bf16` it is one instruction from `sm_90`, and otherwise a loop.
        #[doc(alias = "atomicAdd")]
        fetch_add = add;
        /// Keeps the smaller value, as `min` does, and returns the old one.
        #[doc(alias = "atomicMin")]
        fetch_min = lower;
        /// Keeps the larger value, as `max` does, and returns the old one.
        #[doc(alias = "atomicMax")]
        fetch_max = raise;
    }

    /// Subtracts `value`, and returns the old one.
    #[doc(alias = "atomicSub")]
    #[inline(always)]
    pub fn fetch_sub(&self, value: T, order: Ordering) -> T {
        self.fetch_add(value.negated(), order)
    }

    /// Writes `new` if the value is `current`. Returns the old value, as `Ok` if it was replaced.
    #[doc(alias = "atomicCAS")]
    #[inline(always)]
    pub fn compare_exchange(
        &self,
        current: T,
        new: T,
        success: Ordering,
        failure: Ordering,
    ) -> Result<T, T> {
        let order = match (success, failure) {
            (_, Ordering::SeqCst) => Ordering::SeqCst,
            (Ordering::Relaxed, Ordering::Acquire) => Ordering::Acquire,
            (Ordering::Release, Ordering::Acquire) => Ordering::AcqRel,
            _ => success,
        };
        // SAFETY: as in `updates`.
        unsafe { T::exchange_if::<S>(self.0.get(), current, new, order) }
    }

    /// Replaces the value with what `update` makes of it, and tries again if another thread has changed it
    /// meanwhile. Returns the old value, as `Err` if `update` gave `None`.
    #[inline(always)]
    pub fn fetch_update(
        &self,
        set_order: Ordering,
        fetch_order: Ordering,
        mut update: impl FnMut(T) -> Option<T>,
    ) -> Result<T, T> {
        let mut seen = self.load(fetch_order);
        while let Some(new) = update(seen) {
            match self.compare_exchange(seen, new, set_order, fetch_order) {
                Ok(old) => return Ok(old),
                Err(now) => seen = now,
            }
        }
        Err(seen)
    }
}

impl<T: AtomicInteger, S: Scope> Atomic<T, S> {
    updates! {
        /// Applies bitwise and, and returns the old value.
        #[doc(alias = "atomicAnd")]
        fetch_and = and;
        /// Applies bitwise or, and returns the old value.
        #[doc(alias = "atomicOr")]
        fetch_or = or;
        /// Applies bitwise exclusive or, and returns the old value.
        #[doc(alias = "atomicXor")]
        fetch_xor = xor;
    }
}
