//! Messages, locks and reductions that rest on the orderings and scopes of atomics.

use core::sync::atomic::AtomicU32;

use warpsmith_device::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release, SeqCst};
use warpsmith_device::atomic::{Device, fence};
use warpsmith_device::*;

use crate::t;

// Label: correct, 2 x 1
#[kernel]
pub fn message_released_and_acquired(out: &[Cell<u32>], flags: &[Atomic<u32>]) {
    if block::rank() == 0 {
        out[0].set(42);
        flags[0].store(1, Release);
    } else {
        while flags[0].load(Acquire) == 0 {}
        out[1].set(out[0].get());
    }
}

// Label: race, 2 x 1
#[kernel]
pub fn message_not_released(out: &[Cell<u32>], flags: &[Atomic<u32>]) {
    if block::rank() == 0 {
        out[0].set(42); // here
        flags[0].store(1, Relaxed);
    } else {
        while flags[0].load(Acquire) == 0 {}
        out[1].set(out[0].get()); // here
    }
}

// Label: race, 2 x 1
#[kernel]
pub fn message_not_acquired(out: &[Cell<u32>], flags: &[Atomic<u32>]) {
    if block::rank() == 0 {
        out[0].set(42); // here
        flags[0].store(1, Release);
    } else {
        while flags[0].load(Relaxed) == 0 {}
        out[1].set(out[0].get()); // here
    }
}

// Label: race, 2 x 1
#[kernel]
pub fn message_written_after_its_flag(out: &[Cell<u32>], flags: &[Atomic<u32>]) {
    if block::rank() == 0 {
        flags[0].store(1, Release);
        out[0].set(42); // here
    } else {
        while flags[0].load(Acquire) == 0 {}
        out[1].set(out[0].get()); // here
    }
}

// Label: race, 2 x 1
#[kernel]
pub fn message_fenced_for_one_block(out: &[Cell<u32>], flags: &[Atomic<u32>]) {
    if block::rank() == 0 {
        out[0].set(42); // here
        fence::<Block>(SeqCst);
        flags[0].store(1, Relaxed);
    } else {
        while flags[0].load(Acquire) == 0 {}
        out[1].set(out[0].get()); // here
    }
}

// Label: correct, 1 x 64
#[kernel]
pub fn message_within_a_block(out: &[Cell<u32>], flags: &[Atomic<u32, Block>]) {
    if t() == 63 {
        out[0].set(42);
        fence::<Block>(Release);
        flags[0].store(1, Relaxed);
    } else {
        while flags[0].load(Acquire) == 0 {}
        out[1 + t()].set(out[0].get());
    }
}

// Label: correct, 4 x 64
#[kernel]
pub fn message_passed_along_blocks(out: &[Cell<u32>], flags: &[Atomic<u32>]) {
    if t() == 0 {
        while flags[0].load(Acquire) as usize != block::rank() {}
    }
    block::sync();
    out[thread::global_rank()].set(if block::rank() > 0 { out[63 - t()].get() } else { 1 });
    block::sync();
    if t() == 5 {
        flags[0].fetch_add(1, Release);
    }
}

// Label: correct, 3 x 64
#[kernel]
pub fn lock_for_every_thread(out: &[Cell<u32>], flags: &[Atomic<u32>]) {
    while flags[0].compare_exchange(0, 1, Acquire, Relaxed).is_err() {}
    out[0].set(out[0].get() + 1);
    flags[0].store(0, Release);
}

// Label: correct, 4 x 2
#[kernel]
pub fn ticket_lock_of_cores_atomics(out: &[Cell<u32>], flags: &[AtomicU32]) {
    let ticket = flags[0].fetch_add(1, Relaxed);
    while flags[1].load(Acquire) != ticket {}
    out[0].set(out[0].get() + 1);
    flags[1].fetch_add(1, Release);
}

// Label: race, 4 x 1
#[kernel]
pub fn lock_that_is_relaxed(out: &[Cell<u32>], flags: &[Atomic<u32>]) {
    while flags[0].swap(1, Relaxed) != 0 {}
    out[0].set(out[0].get() + 1); // here
    flags[0].store(0, Relaxed);
}

// Label: race, 4 x 1
#[kernel]
pub fn two_locks_for_one_value(out: &[Cell<u32>], flags: &[Atomic<u32>]) {
    let lock = &flags[block::rank() % 2];
    while lock.swap(1, Acquire) != 0 {}
    out[0].set(out[0].get() + 1); // here
    lock.store(0, Release);
}

// Label: race, 2 x 32
#[kernel]
pub fn block_scope_across_blocks(out: &[Atomic<u32, Block>]) {
    out[0].fetch_add(1, Relaxed); // here
}

// Label: correct, 2 x 64
#[kernel]
pub fn block_scope_within_each_block(out: &[Atomic<u32, Block>]) {
    out[block::rank()].fetch_add(1, Relaxed);
}

// Label: correct, 40 x 64
#[kernel]
pub fn last_block_adds_up(input: &[u32], out: &[Cell<u32>], flags: &[Atomic<u32>]) {
    let (part, mut last) = (block::reduce(input[t()], |a, b| a + b), false);
    if t() == 0 {
        out[block::rank()].set(part);
        fence::<Device>(SeqCst);
        last = flags[0].fetch_add(1, Relaxed) as usize == grid::blocks() - 1;
        fence::<Device>(SeqCst);
    }
    if block::sync_any(last) {
        out[100 + t()].set(out[t()].get());
    }
}

// Label: correct, 3 x 96
#[kernel]
pub fn last_thread_adds_up(out: &[Cell<u32>], flags: &[Atomic<u32>]) {
    out[thread::global_rank()].set(1);
    if flags[0].fetch_add(1, AcqRel) as usize == grid::threads() - 1 {
        out[0].set(out.iter().map(Cell::get).sum());
    }
}

// Label: race, 8 x 1
#[kernel]
pub fn last_block_without_fences(out: &[Cell<u32>], flags: &[Atomic<u32>]) {
    out[block::rank()].set(1); // here
    if flags[0].fetch_add(1, Relaxed) == 7 {
        out[100].set(out[2].get()); // here
    }
}

// Label: race, 2 x 64
#[kernel]
pub fn release_before_the_other_warps_write(out: &[Cell<u32>], flags: &[Atomic<u32>]) {
    out[thread::global_rank()].set(1); // here
    if t() == 0 && flags[0].fetch_add(1, AcqRel) == 1 {
        out[200].set(out[40].get()); // here
    }
}

// Label: correct, 4 x 64, cooperative
#[kernel]
pub fn rotate_across_the_grid(out: &[Cell<u32>]) {
    let i = thread::global_rank();
    for _ in 0..3 {
        let next = out[(i + 100) % 256].get();
        grid::sync();
        out[i].set(next + 1);
        grid::sync();
    }
}

// Label: race, 4 x 64, cooperative
#[kernel]
pub fn rotate_with_one_grid_barrier(out: &[Cell<u32>]) {
    let i = thread::global_rank();
    out[i].set(1);
    grid::sync();
    let next = out[(i + 100) % 256].get(); // here
    out[i].set(next + 1); // here
}
