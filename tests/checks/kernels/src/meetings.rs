//! Barriers and warp operations that not all threads reach, and loops that never end.

use warpsmith_device::atomic::Ordering::{Acquire, Release};
use warpsmith_device::*;

use crate::t;

// Label: barrier, 1 x 64
#[kernel]
pub unsafe fn one_warp_goes_around_a_barrier(out: &[Cell<u32>]) {
    if t() < 32 {
        block::sync(); // here
    }
    out[t()].set(1);
}

// Label: barrier, 1 x 64
#[kernel]
pub unsafe fn a_barrier_on_each_branch(out: &[Cell<u32>], flags: &[Atomic<u32>]) {
    if t() < 32 {
        out[t()].set(1);
        block::sync(); // here
        flags[t()].store(1, Release);
    } else {
        flags[t()].swap(1, Acquire);
        block::sync();
        out[t()].set(2);
    }
}

// Label: correct, 1 x 96
#[kernel]
pub unsafe fn leave_before_a_barrier(out: &[Cell<u32>]) {
    if t() >= 64 {
        return;
    }
    out[t()].set(1);
    block::sync();
    out[64 + t()].set(out[63 - t()].get());
}

// Label: correct, 3 x 64
#[kernel]
pub fn barrier_in_some_blocks(out: &[Cell<u32>]) {
    let i = thread::global_rank();
    out[i].set(1);
    if block::rank() == 1 {
        block::sync();
        out[512 + t()].set(out[i ^ 63].get());
    }
    out[256 + i].set(1);
}

// Label: mask, 1 x 32, may hang
#[kernel]
pub unsafe fn half_a_warp_votes(out: &[Cell<u32>]) {
    let mut votes = 0;
    if t() < 16 {
        votes = warp::ballot(t() > 3); // here
    }
    out[t()].set(votes);
}

// Label: correct, 1 x 64
#[kernel]
pub fn the_active_lanes_vote(out: &[Cell<u32>]) {
    let mut votes = 0;
    if t() % 3 == 1 {
        let group = warp::active();
        votes = group.ballot(t() > 3) + group.broadcast(t() as u32);
    }
    out[t()].set(votes);
}

// Label: deadlock, 2 x 1, may hang
#[kernel]
pub fn lock_never_released(out: &[Cell<u32>], flags: &[Atomic<u32>]) {
    while flags[0].swap(1, Acquire) != 0 {} // here
    out[block::rank()].set(1);
}

// Label: endless, 1 x 32, may hang
#[kernel]
pub fn wait_on_a_cell(out: &[Cell<u32>]) {
    while out[t()].get() != 7 {} // here
}

// Label: correct, 2 x 32
#[kernel]
pub fn a_long_loop_that_ends(out: &[Cell<u32>]) {
    let mut state = t() as u32 + 1;
    for _ in 0..20_000 {
        state = state.wrapping_mul(state) ^ 0x9E37;
    }
    out[thread::global_rank()].set(state);
}
