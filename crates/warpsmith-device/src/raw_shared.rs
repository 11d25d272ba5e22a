//! Shared memory that the kernel manages by itself.

use core::marker::PhantomData;

use crate::abi::param;
use crate::shared::{place, sized_at_launch};

/// An array in the block's shared memory that nothing has initialised, and that has no phases.
///
/// The host gives its length at launch, as for `Shared<[T]>`. It suits a pipeline of asynchronous
/// copies, whose [`Mbarrier`](crate::Mbarrier)s and tiles can be the fields of one `T`.
#[derive(Debug)]
pub struct RawShared<'a, T> {
    start: *mut T,
    len: usize,
    claim: PhantomData<&'a mut T>,
}

param!(
    impl[T] () => RawShared<'k, T>,
    DynamicShared of any T,
    sized_at_launch::<T>(),
    |args| {
        let (start, len) = place(args);
        RawShared { start: start.cast(), len, claim: PhantomData }
    }
);

impl<T> RawShared<'_, T> {
    /// The elements, which are the same for every thread of the block.
    #[inline(always)]
    pub fn as_ptr(&self) -> *mut [T] {
        core::ptr::slice_from_raw_parts_mut(self.start, self.len)
    }
}
