//! Shared memory that the kernel manages by itself.

use core::marker::PhantomData;

use crate::abi::{Part, param};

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
    DynamicShared of T,
    [Part::dynamic_shared::<T>(), Part::value::<u32>(), Part::value::<u32>()],
    |args| {
        let start = args.pointer::<u8>().add(crate::shared::offset(args.value())).cast();
        RawShared { start, len: args.value::<u32>() as usize, claim: PhantomData }
    }
);

impl<T> RawShared<'_, T> {
    /// The elements, which are the same for every thread of the block.
    #[inline(always)]
    pub fn as_ptr(&self) -> *mut [T] {
        core::ptr::slice_from_raw_parts_mut(self.start, self.len)
    }
}
