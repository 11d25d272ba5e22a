use core::sync::atomic::{AtomicBool, AtomicI16, AtomicU8, AtomicU32, AtomicU64};

use warpsmith_device::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release, SeqCst};
use warpsmith_device::atomic::{AtomicInteger, AtomicValue, Device, Scope, System};
use warpsmith_device::*;

#[kernel(instances(<u32, Device>, <i32, Block>, <u64, System>, <i64, Device>, <f32, Device>, <f64, System>))]
pub fn arithmetic<T: AtomicValue, S: Scope>(values: &[T], out: &[Atomic<T, S>; 4]) {
    for i in grid::stride(values.len()) {
        out[0].fetch_add(values[i], Relaxed);
        out[1].fetch_sub(values[i], SeqCst);
        out[2].fetch_min(values[i], Acquire);
        out[3].fetch_max(values[i], Release);
    }
}

#[kernel(instances(<u32>, <i64>))]
pub fn bits<T: AtomicInteger>(values: &[T], out: &[Atomic<T>; 3]) {
    for i in grid::stride(values.len()) {
        out[0].fetch_and(values[i], Relaxed);
        out[1].fetch_or(values[i], AcqRel);
        out[2].fetch_xor(values[i], Relaxed);
    }
}

#[kernel]
pub fn exchange(last: &Atomic<f64>, previous: Disjoint<f64>) {
    for (i, previous) in previous {
        *previous = last.swap(i as f64, Relaxed);
    }
}

/// Every lane of every warp takes the lock.
#[kernel]
pub fn locked(lock: &Atomic<u32>, count: &Cell<u32>) {
    while lock.compare_exchange(0, 1, Acquire, Relaxed).is_err() {}
    count.set(count.get() + 1);
    lock.store(0, Release);
}

/// The last block to finish adds up the others' sums.
#[kernel(block = 64)]
pub fn last_block(
    values: &[u32],
    partial: &[Cell<u32>],
    finished: &Atomic<u32>,
    total: &Cell<u32>,
) {
    let sum =
        block::reduce(grid::stride(values.len()).map(|i| values[i]).sum::<u32>(), |a, b| a + b);
    if thread::rank() == 0 {
        partial[block::rank()].set(sum);
        atomic::fence::<Device>(Release);
        if finished.fetch_add(1, Relaxed) as usize == grid::blocks() - 1 {
            atomic::fence::<Device>(Acquire);
            total.set(partial.iter().map(Cell::get).sum());
        }
    }
}

#[cfg(not(feature = "same-crate"))]
static FLAG: AtomicBool = AtomicBool::new(false);
#[cfg(not(feature = "same-crate"))]
static SMALL: [AtomicU8; 3] = [const { AtomicU8::new(0) }; 3];

#[cfg(not(feature = "same-crate"))]
#[kernel]
pub fn from_core(count: &AtomicU32, largest: &AtomicU64, firsts: &AtomicU32) {
    count.fetch_add(1, SeqCst);
    _ = largest.fetch_update(AcqRel, Acquire, |old| Some(old.max(thread::global_rank() as u64)));
    SMALL[1].fetch_add(1, Relaxed);
    if !FLAG.swap(true, SeqCst) {
        firsts.fetch_add(1, Relaxed);
    }
}

#[cfg(not(feature = "same-crate"))]
#[kernel]
pub fn read_small(out: Slot<[u8; 3]>) {
    out.set([0, 1, 2].map(|i| SMALL[i].load(SeqCst)));
}

#[inline(never)]
fn bump(counter: &AtomicU32, by: u32) -> u32 {
    counter.fetch_add(by, AcqRel);
    counter.store(counter.load(Acquire) + 1, Release);
    counter.compare_exchange(0, 5, SeqCst, Relaxed).unwrap_or_else(|seen| seen)
}

/// The same helper gets an atomic on the stack and one in a buffer.
#[kernel]
pub fn on_the_stack(global: &[AtomicU32], out: Disjoint<u32>) {
    for (i, out) in out {
        let (local, small) = (AtomicU32::new(10), AtomicI16::new(-3));
        core::hint::black_box(&small).fetch_max(i as i16, SeqCst);
        *out = bump(&local, i as u32) + bump(&global[i], 1) + small.into_inner() as u32;
    }
}

/// Each thread takes a ticket while there are any, and reports whether it got one.
#[kernel]
pub fn take_tickets(left: &Atomic<u32>, tickets: Disjoint<Result<u32, u32>>) {
    for (_, ticket) in tickets {
        *ticket = left.fetch_update(Relaxed, Relaxed, |left| left.checked_sub(1));
    }
}

/// Sleeps `rounds` times for 100 microseconds, and then takes the next ticket.
#[kernel]
pub fn sleep(rounds: u32, next: &Atomic<u32>) {
    for _ in 0..rounds {
        thread::nanosleep(100_000);
    }
    next.fetch_add(1, Relaxed);
}
