//! The launches of a merge sort.

use warpsmith_algorithms::merge;
use warpsmith_device::{Atomic, DeviceCopy};

use super::job::{Job, Queued};
use super::raw::{Handle, Room};
use super::sort::{self, Restore, with_constant};
use super::span::Plan;
use crate::{Result, SliceMut, Stream};

const THREADS: usize = 512;

/// The elements that a thread holds.
const fn items<T>() -> usize {
    match size_of::<T>() {
        ..=4 => 17,
        5..=8 => 11,
        9..=16 => 5,
        _ => 3,
    }
}

/// Sorts elements of at most 32 bytes.
pub(crate) fn sort_by<T: DeviceCopy, F: Fn(&T, &T) -> bool>(
    stream: &Stream,
    data: SliceMut<'_, T>,
    less: F,
) -> Result<()> {
    sort::aligned(stream, data, |data| {
        let (device, len, data, less) =
            (data.region.device(), data.len(), Handle::new(data), &less);
        let plan = |stage| Plan::of_sort(len, THREADS * items::<T>(), stage);
        let tiles = len.div_ceil(plan(0).tile_len);
        let merges = tiles.next_power_of_two().ilog2();
        // SAFETY: these are the algorithm's launches, in its order. It writes the spare array before it reads it.
        unsafe {
            let in_place = Stage::<T, F, true> { arrays: [data; 2], less };
            if Queued::new(device, stream, &in_place)?.try_on_cpu(len)? || len == 0 {
                return Ok(());
            }
            if merges == 0 {
                // Nothing reads the state of a sort that has one stage.
                let launch = |none: SliceMut<'_, u64>, _| {
                    Queued::new(device, stream, &in_place)?.launch(1, plan(0), none)
                };
                return super::scratch::with_board(device, stream, 0, launch);
            }
            let mut spare = device.unwritten_on::<T>(stream, len)?;
            let mut state = device.zeros_on(stream, merge::state_len(tiles))?;
            let arrays = [data, Handle::new(spare.as_slice_mut())];
            // The last stage writes the data, and each one before it writes the other array.
            let written_by = |stage: u32| arrays[(merges - stage) as usize % 2];

            let first = Stage { arrays: [data, written_by(0)], ..in_place };
            Queued::new(device, stream, &first)?.launch(tiles, plan(0), state.as_slice_mut())?;
            for stage in 1..=merges {
                let (plan, arrays) = (plan(stage), [stage - 1, stage].map(written_by));
                let job = Stage::<T, F, false> { arrays, less };
                Queued::new(device, stream, &Split(&job))?.launch(
                    tiles.div_ceil(THREADS),
                    plan,
                    state.as_slice_mut(),
                )?;
                Queued::new(device, stream, &job)?.launch(tiles, plan, state.as_slice_mut())?;
            }
            let starts_in_place = merges.is_multiple_of(2);
            Restore { arrays, tiles, starts_in_place }.queue(
                device,
                stream,
                len,
                state.as_slice_mut(),
            )
        }
    })
}

pub(super) struct Stage<'a, T, F, const IS_FIRST: bool> {
    /// What it reads, and what it writes.
    pub(super) arrays: [Handle<'a, T>; 2],
    pub(super) less: &'a F,
}

impl<T: DeviceCopy, F: Fn(&T, &T) -> bool, const IS_FIRST: bool> Stage<'_, T, F, IS_FIRST> {
    #[inline(always)]
    unsafe fn sort<const ITEMS: usize>(&self, plan: Plan, state: &[Atomic<u64>], mut room: Room) {
        // SAFETY: the job has asked for the room, and the algorithm answers for every access.
        let (arrays, room) = unsafe {
            (
                sort::raw(&self.arrays),
                merge::Room { tile: room.take(THREADS * ITEMS), starts: room.take(THREADS) },
            )
        };
        if const { IS_FIRST } {
            merge::sort_tiles::<T, _, ITEMS>(arrays, plan.len, self.less, room, state);
        } else {
            merge::merge::<T, _, ITEMS>(arrays, plan.len, plan.number, self.less, room, state);
        }
    }
}

impl<T: DeviceCopy, F: Fn(&T, &T) -> bool, const IS_FIRST: bool> Job for Stage<'_, T, F, IS_FIRST> {
    const THREADS: usize = THREADS;
    const MIN_BLOCKS: usize = if size_of::<T>() <= 4 { 3 } else { 2 };

    fn shared_bytes(plan: Plan) -> usize {
        Room::bytes::<T>(plan.tile_len) + Room::bytes::<u32>(THREADS)
    }

    #[inline(always)]
    unsafe fn run(&self, plan: Plan, state: &[Atomic<u64>], room: Room) {
        // SAFETY: the caller's promise.
        unsafe { with_constant!(items::<T>(), [17, 11, 5], 3, self.sort(plan, state, room)) }
    }
}

/// Finds the splits for a stage.
struct Split<'a, T, F>(&'a Stage<'a, T, F, false>);

impl<T: DeviceCopy, F: Fn(&T, &T) -> bool> Job for Split<'_, T, F> {
    const THREADS: usize = THREADS;
    const MIN_BLOCKS: usize = 1;

    #[inline(always)]
    unsafe fn run(&self, plan: Plan, state: &[Atomic<u64>], _: Room) {
        // SAFETY: the algorithm reads the array only if the stage before is whole.
        let [from, _] = unsafe { sort::raw(&self.0.arrays) };
        merge::split(from, [plan.len, plan.tile_len], plan.number, self.0.less, state);
    }
}
