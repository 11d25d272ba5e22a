//! What both sorts do around their [stages](warpsmith_algorithms::stages).

use warpsmith_algorithms::stages;
use warpsmith_device::{Atomic, DeviceCopy};

use super::job::{Job, Queued};
use super::raw::{Handle, Raw, Room, width};
use super::span::Plan;
use crate::{Device, Result, SliceMut, Stream};

/// Calls a method with a constant as its generic argument. The constant is one of those in the list, or else the
/// one after it. rustc generates only that instance.
macro_rules! with_constant {
    ($constant:expr, [$($value:literal),*], $last:literal, $job:ident.$method:ident $arguments:tt) => {
        $(if const { ($constant) == $value } { $job.$method::<$value> $arguments } else)* { $job.$method::<$last> $arguments }
    };
}
pub(super) use with_constant;

/// Calls `sort` with the `data`, or with a copy if they are not aligned for wide accesses.
pub(super) fn aligned<T: DeviceCopy>(
    stream: &Stream,
    mut data: SliceMut<'_, T>,
    sort: impl FnOnce(SliceMut<'_, T>) -> Result<()>,
) -> Result<()> {
    if data.as_slice().is_aligned_to(width::<T>()) {
        return sort(data);
    }
    let mut copy = data.region.device().copy_on(stream, data.as_slice())?;
    sort(copy.as_slice_mut())?;
    stream.copy(&copy, &mut data)
}

/// The two arrays of a sort.
///
/// # Safety
/// Both must be [`aligned`], and only the sort's algorithm may use them.
#[inline(always)]
pub(super) unsafe fn raw<T>([a, b]: &[Handle<'_, T>; 2]) -> [Raw<T, true>; 2] {
    // SAFETY: the caller's promise.
    unsafe { [a.raw(), b.raw()] }
}

/// The last launch of a sort.
pub(super) struct Restore<'a, T> {
    /// The data and the spare array.
    pub(super) arrays: [Handle<'a, T>; 2],
    pub(super) tiles: usize,
    pub(super) starts_in_place: bool,
}

impl<T: DeviceCopy> Restore<'_, T> {
    /// # Safety
    /// The arrays, their length and the `state` must be those of the stages before.
    pub(super) unsafe fn queue(
        self,
        device: &Device,
        stream: &Stream,
        len: usize,
        state: SliceMut<'_, u64>,
    ) -> Result<()> {
        let blocks = stages::restore_blocks(self.tiles, device.info().multiprocessors);
        // SAFETY: the caller's promise.
        unsafe {
            Queued::new(device, stream, &self)?.launch(blocks, Plan::of_sort(len, 0, 0), state)
        }
    }
}

impl<T: DeviceCopy> Job for Restore<'_, T> {
    const THREADS: usize = 256;
    const MIN_BLOCKS: usize = 1;

    #[inline(always)]
    unsafe fn run(&self, plan: Plan, state: &[Atomic<u64>], _: Room) {
        // SAFETY: the caller's promise.
        stages::restore(
            state,
            self.tiles,
            self.starts_in_place,
            unsafe { raw(&self.arrays) },
            plan.len,
        );
    }
}
