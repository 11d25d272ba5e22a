//! The launches of a radix sort.

use warpsmith_algorithms::RadixKey;
use warpsmith_algorithms::radix::{self, BINS, COUNTS, HISTOGRAM_THREADS, THREADS};
use warpsmith_device::{Atomic, DeviceCopy, panics};

use super::job::{Job, Queued};
use super::raw::{Handle, Room};
use super::sort::{self, Restore, with_constant};
use super::span::Plan;
use crate::{Result, SliceMut, Stream};

/// Sorts elements that are their own keys.
pub(crate) fn sort<T: RadixKey>(stream: &Stream, data: SliceMut<'_, T>) -> Result<()> {
    // SAFETY: the key is the element.
    sort::aligned(stream, data, |data| unsafe { queue::<_, _, _, true>(stream, data, |&key| key) })
}

/// Sorts elements of at most 32 bytes.
pub(crate) fn sort_by_key<T: DeviceCopy, K: RadixKey>(
    stream: &Stream,
    data: SliceMut<'_, T>,
    key: impl Fn(&T) -> K,
) -> Result<()> {
    // SAFETY: nothing is assumed of the key.
    sort::aligned(stream, data, |data| unsafe { queue::<_, _, _, false>(stream, data, key) })
}

/// # Safety
/// The data must be aligned. If `IS_PURE`, `key` must give the same key each time.
unsafe fn queue<T: DeviceCopy, K: RadixKey, F: Fn(&T) -> K, const IS_PURE: bool>(
    stream: &Stream,
    data: SliceMut<'_, T>,
    key: F,
) -> Result<()> {
    let (device, len) = (data.region.device(), data.len());
    let histogram = Histogram { data: Handle::new(data), key: &key };
    let counting = Queued::new(device, stream, &histogram)?;
    // SAFETY: these are the algorithm's launches, in its order. It writes the spare array before it reads it.
    unsafe {
        if counting.try_on_cpu(len)? || len == 0 {
            return Ok(());
        }
        let (rows, bytes) = (radix::rows(size_of::<T>()), size_of::<T>() + usize::from(!IS_PURE));
        let shared_bytes = device.info().max_shared_memory_per_block as usize;
        let tile_len = radix::tile_len(rows, bytes, shared_bytes);
        let tiles = len.div_ceil(tile_len);
        let mut spare = device.unwritten_on::<T>(stream, len)?;
        let mut state = device.zeros_on(stream, radix::state_len(K::DIGITS, tiles))?;
        let blocks = radix::histogram_blocks(len, device.info().multiprocessors as usize);
        let counts = radix::histogram_counts(K::DIGITS, shared_bytes);
        counting.launch(blocks, Plan::of_sort(len, counts, 0), state.as_slice_mut())?;

        let arrays = [histogram.data, Handle::new(spare.as_slice_mut())];
        let pass = Pass::<T, F, IS_PURE> { arrays, key: &key };
        let pass = Queued::new(device, stream, &pass)?;
        (0..K::DIGITS).try_for_each(|place| {
            pass.launch(tiles, Plan::of_sort(len, tile_len, place), state.as_slice_mut())
        })?;
        Restore { arrays, tiles, starts_in_place: false }.queue(
            device,
            stream,
            len,
            state.as_slice_mut(),
        )
    }
}

pub(super) struct Histogram<'a, T, F> {
    pub(super) data: Handle<'a, T>,
    pub(super) key: &'a F,
}

impl<T: DeviceCopy, K: RadixKey, F: Fn(&T) -> K> Histogram<'_, T, F> {
    #[inline(always)]
    unsafe fn count<const ROWS: usize>(&self, plan: Plan, state: &[Atomic<u64>], mut room: Room) {
        let key = |index, element: &T| {
            panics::set_element(Some(index));
            (self.key)(element)
        };
        // SAFETY: the data are only read, and the job has asked for the counts.
        let (data, counts) = unsafe { (self.data.raw::<true>(), room.take_counts(plan.tile_len)) };
        radix::histogram::<T, K, ROWS>(data, plan.len, key, counts, state);
    }
}

impl<T: DeviceCopy, K: RadixKey, F: Fn(&T) -> K> Job for Histogram<'_, T, F> {
    const THREADS: usize = HISTOGRAM_THREADS;
    const MIN_BLOCKS: usize = 1;

    fn shared_bytes(plan: Plan) -> usize {
        Room::bytes::<u32>(plan.tile_len)
    }

    #[inline(always)]
    unsafe fn run(&self, plan: Plan, state: &[Atomic<u64>], room: Room) {
        // SAFETY: the caller's promise.
        unsafe {
            with_constant!(
                if size_of::<T>() <= 8 { 8 } else { 2 },
                [8],
                2,
                self.count(plan, state, room)
            )
        }
    }
}

struct Pass<'a, T, F, const IS_PURE: bool> {
    arrays: [Handle<'a, T>; 2],
    key: &'a F,
}

impl<T: DeviceCopy, K: RadixKey, F: Fn(&T) -> K, const IS_PURE: bool> Pass<'_, T, F, IS_PURE> {
    #[inline(always)]
    unsafe fn sort<const ROWS: usize>(&self, plan: Plan, state: &[Atomic<u64>], mut room: Room) {
        // SAFETY: the job has asked for the room, and the algorithm answers for every access.
        unsafe {
            let room = radix::Room {
                counts: room.take_counts(COUNTS),
                offsets: room.take(BINS),
                tile: room.take(plan.tile_len),
                digits: if IS_PURE { None } else { Some(room.take(plan.tile_len)) },
            };
            radix::pass::<T, K, _, ROWS>(
                sort::raw(&self.arrays),
                plan.number,
                self.key,
                room,
                state,
            );
        }
    }
}

impl<T: DeviceCopy, K: RadixKey, F: Fn(&T) -> K, const IS_PURE: bool> Job
    for Pass<'_, T, F, IS_PURE>
{
    const THREADS: usize = THREADS;
    const MIN_BLOCKS: usize = 2;

    fn shared_bytes(plan: Plan) -> usize {
        let digits = Room::bytes::<u8>(if IS_PURE { 0 } else { plan.tile_len });
        Room::bytes::<u32>(COUNTS)
            + Room::bytes::<usize>(BINS)
            + Room::bytes::<T>(plan.tile_len)
            + digits
    }

    #[inline(always)]
    unsafe fn run(&self, plan: Plan, state: &[Atomic<u64>], room: Room) {
        // SAFETY: the caller's promise.
        unsafe {
            with_constant!(
                radix::rows(size_of::<T>()),
                [32, 24, 16, 12],
                6,
                self.sort(plan, state, room)
            )
        }
    }
}

#[test]
fn every_launch_fits_the_64_kb_of_the_oldest_gpu() {
    const SHARED: usize = 64 << 10;
    /// A block's scan and the word for each thread's element are static shared memory.
    fn fits<J: Job>(tile_len: usize) -> bool {
        J::shared_bytes(Plan::of_sort(0, tile_len, 0)) + 256 + 8 * J::THREADS <= SHARED
    }
    fn check<T: DeviceCopy, K: RadixKey>() {
        let tile_len = radix::tile_len(radix::rows(size_of::<T>()), size_of::<T>() + 1, SHARED);
        assert!(fits::<Pass<T, fn(&T) -> K, false>>(tile_len));
        assert!(fits::<Histogram<T, fn(&T) -> K>>(radix::histogram_counts(K::DIGITS, SHARED)));
    }
    check::<u32, u32>();
    check::<u64, u8>();
    check::<[u32; 3], (u8, u16)>();
    check::<[u64; 6], (u128, u128)>();
}
