//! Arrays that any thread may read and write.

use warpsmith_device::atomic::Ordering::Relaxed;
use warpsmith_device::atomic::{AtomicValue, Scope};
use warpsmith_device::{Atomic, Cell, Pod};

/// An array in global or shared memory. No method panics, so a kernel that has no other panic pays nothing
/// for recovering from one.
pub trait Store<T>: Copy {
    /// The number of elements.
    fn count(self) -> usize;
    /// The element at `index`. Past the end it is zeros or the last element. The array must not be empty.
    fn load(self, index: usize) -> T;
    /// Sets the element at `index`. Past the end it does nothing.
    fn store(self, index: usize, value: T);
    /// At most `most` elements from `start`, which may be none.
    fn part(self, start: usize, most: usize) -> Self;
}

macro_rules! slices {
    ($([$($generics:tt)*] $element:ty: $load:ident, $store:ident $(, $order:ident)?;)*) => {$(
        impl<$($generics)*> Store<T> for &[$element] {
            #[inline(always)]
            fn count(self) -> usize {
                self.len()
            }

            #[inline(always)]
            fn load(self, index: usize) -> T {
                self.get(index).map_or(T::zeroed(), |it| it.$load($($order)?))
            }

            #[inline(always)]
            fn store(self, index: usize, value: T) {
                if let Some(element) = self.get(index) {
                    element.$store(value $(, $order)?);
                }
            }

            #[inline(always)]
            fn part(self, start: usize, most: usize) -> Self {
                let rest = &self[start.min(self.len())..];
                &rest[..rest.len().min(most)]
            }
        }
    )*};
}
slices! {
    [T: Pod] Cell<T>: get, set;
    [T: AtomicValue, S: Scope] Atomic<T, S>: load, store, Relaxed;
}

/// Two arrays side by side, as one of pairs.
impl<A, B, S: Store<A>, R: Store<B>> Store<(A, B)> for (S, R) {
    #[inline(always)]
    fn count(self) -> usize {
        self.0.count().min(self.1.count())
    }

    #[inline(always)]
    fn load(self, index: usize) -> (A, B) {
        (self.0.load(index), self.1.load(index))
    }

    #[inline(always)]
    fn store(self, index: usize, (a, b): (A, B)) {
        self.0.store(index, a);
        self.1.store(index, b);
    }

    #[inline(always)]
    fn part(self, start: usize, most: usize) -> Self {
        (self.0.part(start, most), self.1.part(start, most))
    }
}

/// Runs `work`, of which the optimiser makes a second copy for when `is_whole`. With that knowledge, the copy's
/// accesses need no checks.
#[inline(always)]
pub fn specialised<R>(is_whole: bool, work: impl Fn() -> R) -> R {
    if is_whole {
        // Without these two, LLVM would merge the copies again.
        core::hint::black_box(());
        let result = work();
        core::hint::black_box(());
        return result;
    }
    work()
}
