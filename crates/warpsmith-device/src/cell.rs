//! Memory that any thread may write.

use core::cell::UnsafeCell;
use core::ops::Deref;
use core::sync::atomic as core_atomic;

use bytemuck::Pod;

use crate::sys;

/// A type that threads may share and still write: [`Cell`], [`Atomic`](crate::Atomic), the 32-bit
/// and 64-bit atomics of `core`, and arrays of these.
///
/// A kernel takes them as `&A` or `&[A]`, and the host passes a buffer of `Value` by `&mut`.
pub trait Mutable: Sealed + Sync + 'static {
    /// The plain data inside, which has the same layout.
    type Value: Pod;
}

/// Keeps [`Mutable`] to the types whose layout we know.
pub trait Sealed {}

impl<A: Mutable, const N: usize> Sealed for [A; N] {}
impl<A: Mutable, const N: usize> Mutable for [A; N] {
    type Value = [A::Value; N];
}

macro_rules! core_atomics {
    ($($atomic:ident $value:ty),*) => {$(
        impl Sealed for core_atomic::$atomic {}
        impl Mutable for core_atomic::$atomic {
            type Value = $value;
        }
    )*};
}
core_atomics!(AtomicU32 u32, AtomicI32 i32, AtomicU64 u64, AtomicI64 i64, AtomicUsize usize, AtomicIsize isize);

/// A value that any thread may read or write with ordinary loads and stores, for scattering.
///
/// Order conflicting accesses with a barrier or fences. A race gives a wrong or torn value, but no
/// undefined behaviour. That is why `T` must be `Pod`.
///
/// A cell of an array is also an array of cells, so `rows[r][c].set(1)` writes one element.
#[repr(transparent)]
pub struct Cell<T>(UnsafeCell<T>);

// SAFETY: every access is assembly that LLVM cannot see into, and any bytes are a valid `T`.
unsafe impl<T: Pod> Sync for Cell<T> {}

impl<T: Pod> Sealed for Cell<T> {}
impl<T: Pod> Mutable for Cell<T> {
    type Value = T;
}

/// Runs `$each!(integer)` for the widest word that `T`'s alignment allows.
macro_rules! by_word {
    ($each:ident) => {
        match const { align_of::<T>() } {
            1 => $each!(u8),
            2 => $each!(u16),
            4 => $each!(u32),
            _ => $each!(u64),
        }
    };
}

impl<T: Pod> Cell<T> {
    /// Reads the value.
    #[inline(always)]
    pub fn get(&self) -> T {
        let mut value = T::zeroed();
        macro_rules! load {
            ($word:ty) => {
                for i in 0..size_of::<T>() / size_of::<$word>() {
                    let (from, to) =
                        (self.0.get().cast::<$word>(), (&raw mut value).cast::<$word>());
                    // SAFETY: both words are in bounds and aligned, and any bytes are a valid `T`.
                    unsafe { to.add(i).write(sys::cell_load(from.add(i))) };
                }
            };
        }
        by_word!(load);
        value
    }

    /// Writes the value.
    #[inline(always)]
    pub fn set(&self, value: T) {
        macro_rules! store {
            ($word:ty) => {
                for i in 0..size_of::<T>() / size_of::<$word>() {
                    let (from, to) =
                        ((&raw const value).cast::<$word>(), self.0.get().cast::<$word>());
                    // SAFETY: both words are in bounds and aligned, and `T` has no padding.
                    unsafe { sys::cell_store(to.add(i), from.add(i).read()) };
                }
            };
        }
        by_word!(store);
    }

    /// Writes `value`, and returns the old one. It is a read and then a write, and is not atomic.
    #[inline(always)]
    pub fn replace(&self, value: T) -> T {
        let old = self.get();
        self.set(value);
        old
    }
}

impl<T: Pod, const N: usize> Deref for Cell<[T; N]> {
    type Target = [Cell<T>; N];

    #[inline(always)]
    fn deref(&self) -> &[Cell<T>; N] {
        // SAFETY: a cell is laid out as its value.
        unsafe { &*core::ptr::from_ref(self).cast() }
    }
}
