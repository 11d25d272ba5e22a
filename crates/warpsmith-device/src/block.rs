//! The threads of a block, and what they do together.
//!
//! Every thread of the block must reach the same call of a function that waits. In a safe kernel
//! the compiler proves this, and knows that the results of [`sync_all`], [`sync_any`],
//! [`sync_count`], [`broadcast`] and [`reduce`] are the same in all threads.

use crate::{Block, DeviceCopy, Dim3, device_copy, grid, group, sys, thread, warp};

/// The block's index in the grid.
#[doc(alias = "blockIdx")]
#[inline(always)]
pub fn index() -> Dim3 {
    Dim3 { x: sys::block_x(), y: sys::block_y(), z: sys::block_z() }
}

/// The number of threads along each axis.
#[doc(alias = "blockDim")]
#[inline(always)]
pub fn shape() -> Dim3 {
    Dim3 { x: sys::threads_x(), y: sys::threads_y(), z: sys::threads_z() }
}

/// The number of threads.
#[inline(always)]
pub fn size() -> u32 {
    let shape = shape();
    sys::block_size(shape.x * shape.y * shape.z)
}

/// The block's number in the grid, counting along `x` first.
#[inline(always)]
pub fn rank() -> usize {
    let (index, shape) = (index(), grid::shape());
    (index.z * shape.y + index.y) as usize * shape.x as usize + index.x as usize
}

/// This thread's share of `0..len`: the indices from its rank, in steps of the block's size.
#[inline(always)]
pub fn stride(len: usize) -> impl Iterator<Item = usize> + Clone {
    group::stride::<Block>(len)
}

/// Waits for the whole block, and makes its earlier writes visible within it.
#[doc(alias = "__syncthreads")]
#[inline(always)]
pub fn sync() {
    sys::barrier(0);
}

/// As [`sync`]; returns whether every thread voted true.
#[doc(alias = "__syncthreads_and")]
#[inline(always)]
pub fn sync_all(vote: bool) -> bool {
    sys::barrier_all(0, vote)
}

/// As [`sync`]; returns whether any thread voted true.
#[doc(alias = "__syncthreads_or")]
#[inline(always)]
pub fn sync_any(vote: bool) -> bool {
    sys::barrier_any(0, vote)
}

/// As [`sync`]; returns how many threads voted true.
#[doc(alias = "__syncthreads_count")]
#[inline(always)]
pub fn sync_count(vote: bool) -> u32 {
    sys::barrier_count(0, vote)
}

/// Returns the `value` of the thread whose [`thread::rank`] is 0, to every thread.
#[inline(always)]
pub fn broadcast<T: DeviceCopy>(value: T) -> T {
    // SAFETY: one thread writes the one slot.
    unsafe { publish::<T, 1>(value, thread::rank() == 0, 0).read() }
}

/// Combines the values of all threads in rank order, and returns the result to each.
///
/// `op` must be associative. Its operands are always the totals of two adjacent runs of threads, the
/// earlier one first. Several threads may make the same call.
///
/// The block's size must be a multiple of 32, which the launch checks.
#[inline(always)]
pub fn reduce<T: DeviceCopy>(value: T, op: impl Fn(T, T) -> T) -> T {
    let total = warp::Whole::reduce_to_first(value, &op);
    // SAFETY: each warp's first lane writes that warp's slot, and only those slots are read.
    unsafe {
        let totals = publish::<T, 32>(total, warp::lane() == 0, warp::index());
        (1..size() / warp::SIZE)
            .fold(totals.read(), |sum, warp| op(sum, totals.add(warp as usize).read()))
    }
}

/// Combines the values of the threads up to and including this one, in rank order.
///
/// The conditions of [`reduce`] apply.
#[inline(always)]
pub fn inclusive_scan<T: DeviceCopy>(value: T, op: impl Fn(T, T) -> T) -> T {
    let scanned = warp::inclusive_scan(value, &op);
    earlier_warps(scanned, &op).map_or(scanned, |earlier| op(earlier, scanned))
}

/// Combines `initial` and the values of the threads before this one, in rank order.
///
/// The conditions of [`reduce`] apply.
#[inline(always)]
pub fn exclusive_scan<T: DeviceCopy>(value: T, initial: T, op: impl Fn(T, T) -> T) -> T {
    let scanned = warp::inclusive_scan(value, &op);
    let previous = warp::shuffle_up(scanned, 1);
    let start = earlier_warps(scanned, &op).map_or(initial, |earlier| op(initial, earlier));
    if warp::lane() == 0 { start } else { op(start, previous) }
}

/// Combines the totals of the warps before this one, given each warp's inclusive scan.
#[inline(always)]
fn earlier_warps<T: DeviceCopy>(scanned: T, op: &impl Fn(T, T) -> T) -> Option<T> {
    // SAFETY: each warp's last lane writes that warp's slot, and only those slots are read.
    unsafe {
        let totals = publish::<T, 32>(scanned, warp::lane() == warp::SIZE - 1, warp::index());
        // Every warp computes all the prefixes and keeps its own. The loop then has a constant trip
        // count under a declared block, and unrolls.
        let (mut sum, mut own) = (totals.read(), totals.read());
        for warp in 2..size() / warp::SIZE {
            sum = op(sum, totals.add(warp as usize - 1).read());
            own = core::hint::select_unpredictable(warp == warp::index(), sum, own);
        }
        (warp::index() > 0).then_some(own)
    }
}

/// Stores the value of each thread for which `writer` is true in a shared array of `N`, and returns
/// the array for reading.
///
/// # Safety
/// Writers must have different slots below `N`. The result is valid until this call is next
/// reached.
#[inline(always)]
unsafe fn publish<T: DeviceCopy, const N: usize>(value: T, writer: bool, slot: u32) -> *const T {
    device_copy::require::<T>();
    let slots =
        sys::write_phase(sys::scratch(const { size_of::<[T; N]>() }, const { align_of::<T>() }));
    // SAFETY: the barriers on each side keep readers away, and the caller keeps writers apart.
    unsafe {
        if writer {
            slots.cast::<T>().add(slot as usize).write(value);
        }
        sys::read_phase(slots).cast()
    }
}
