//! Shared memory for types that zeros are not a valid value of.

use core::marker::PhantomData;

use crate::abi::{Args, StaticShared, param};
use crate::shared::{Array, place, sized_at_launch};
use crate::{DeviceCopy, Shared, block, device_copy, sys};

/// An array in the block's shared memory that has no values yet. [`init`](Self::init) makes it a
/// [`Shared`], of any `DeviceCopy` type.
///
/// It arrives as a kernel parameter, as `Shared` does.
///
/// ```
/// use warpsmith_device::{Disjoint, UninitShared, kernel};
///
/// /// Reverses each run of 64 values.
/// #[kernel(block = 64)]
/// pub fn reverse(input: &[Option<u8>], output: Disjoint<Option<u8>>, run: UninitShared<[Option<u8>; 64]>) {
///     let first = 64 * warpsmith_device::block::rank();
///     let mut run = run.init(|i| input[first + i]);
///     let run = run.read();
///     for (i, out) in output {
///         *out = run[63 - i % 64];
///     }
/// }
/// ```
#[derive(Debug)]
pub struct UninitShared<'a, A: ?Sized> {
    start: *mut u8,
    len: usize,
    claim: PhantomData<&'a mut A>,
}

// SAFETY: it takes the one part, and borrows for `'k`.
#[diagnostic::do_not_recommend]
unsafe impl<'k, T, const N: usize> StaticShared<'k> for UninitShared<'k, [T; N]> {
    type Array = [T; N];

    #[inline(always)]
    unsafe fn from_args(args: &'k Args) -> Self {
        // SAFETY: the compiler has made this array for this parameter.
        Self { start: unsafe { args.pointer() }, len: N, claim: PhantomData }
    }
}

param!(
    impl[T] () => UninitShared<'k, [T]>,
    DynamicShared of any T,
    sized_at_launch::<T>(),
    |args| {
        let (start, len) = place(args);
        UninitShared { start, len, claim: PhantomData }
    }
);

impl<'a, T, A: Array<Item = T> + ?Sized> UninitShared<'a, A> {
    /// Sets element `i` to `value(i)`, which thread `i % block::size()` computes.
    ///
    /// Like the start of a phase, it waits at a barrier for the whole block.
    #[inline(always)]
    pub fn init(self, mut value: impl FnMut(usize) -> T) -> Shared<'a, A>
    where
        T: DeviceCopy,
    {
        device_copy::require::<T>();
        let (start, len) = (sys::write_phase(self.start), A::LEN.unwrap_or(self.len));
        for index in block::stride(len) {
            // SAFETY: the element is in bounds, and no other thread has this index.
            unsafe { start.cast::<T>().add(index).write(value(index)) };
        }
        // SAFETY: the whole block has come here with this array. A thread reaches the next barrier only
        // after it has written its elements, and one that panics ends the launch.
        unsafe { Shared::new(self.start, len) }
    }
}
