//! Races that barriers or a better choice of addresses would prevent.

use warpsmith_device::atomic::Ordering::Relaxed;
use warpsmith_device::*;

use crate::t;

// Label: race, 1 x 32
#[kernel]
pub fn scatter_within_a_warp(input: &[u32], out: &[Cell<u32>]) {
    out[input[t()] as usize / 2].set(t() as u32); // here
}

// Label: race, 2 x 64
#[kernel]
pub fn scatter_between_blocks(input: &[u32], out: &[Cell<u32>]) {
    out[input[t()] as usize].set(block::rank() as u32); // here
}

// Label: correct, 4 x 256
#[kernel]
pub fn scatter_a_permutation(input: &[u32], out: &[Cell<u32>]) {
    for i in grid::stride(input.len()) {
        out[input[i] as usize * 77 % 1024].set(i as u32);
    }
}

// Label: race, 2 x 1
#[kernel]
pub fn count_through_a_cell(out: &[Cell<u32>]) {
    out[0].set(out[0].get() + 1); // here
}

// Label: correct, 8 x 96
#[kernel]
pub fn count_atomically(input: &[u32], out: &[Atomic<u32>]) {
    out[input[thread::global_rank()] as usize % 7].fetch_add(1, Relaxed);
}

// The answer is right in any order, and it is still a race.
// Label: race, 1 x 64
#[kernel]
pub fn two_warps_write_one_value(out: &[Cell<u32>]) {
    if warp::lane() == 0 {
        out[9].set(1); // here
    }
}

// Label: race, 4 x 64
#[kernel]
pub fn shift_in_place(out: &[Cell<u32>]) {
    let i = thread::global_rank();
    let next = out[i + 1].get(); // here
    block::sync();
    out[i].set(next); // here
}

// Label: correct, 1 x 256
#[kernel]
pub fn shift_in_place_in_one_block(out: &[Cell<u32>]) {
    let next = out[t() + 1].get();
    block::sync();
    out[t()].set(next);
}

// Label: race, 1 x 64
#[kernel]
pub fn reverse_without_a_barrier(out: &[Cell<u32>], mut tile: Shared<[u32; 64]>) {
    let tile = tile.cells();
    tile[t()].set(t() as u32); // here
    out[t()].set(tile[63 - t()].get()); // here
}

// Label: correct, 1 x 64
#[kernel]
pub fn reverse_in_phases(out: Disjoint<u32>, mut tile: Shared<[u32; 64]>) {
    tile.write().set(t() as u32);
    let tile = tile.read();
    for (i, out) in out {
        *out = tile[63 - i % 64];
    }
}

// Label: race, 1 x 64
#[kernel]
pub fn refill_a_tile_too_soon(input: &[u32], out: &[Cell<u32>], mut tile: Shared<[u32; 64]>) {
    let (tile, mut sum) = (tile.cells(), 0);
    for step in 0..input.len() / 64 {
        tile[t()].set(input[step * 64 + t()]); // here
        block::sync();
        sum += tile[(t() + 32) % 64].get(); // here
    }
    out[t()].set(sum);
}

// Label: correct, 2 x 64
#[kernel]
pub fn refill_two_tiles_in_turn(input: &[u32], out: &[Cell<u32>], mut tile: Shared<[u32; 128]>) {
    let (tile, mut sum) = (tile.cells(), 0);
    for step in 0..input.len() / 64 {
        tile[step % 2 * 64 + t()].set(input[step * 64 + t()]);
        block::sync();
        sum += tile[step % 2 * 64 + (t() + 32) % 64].get();
    }
    out[thread::global_rank()].set(sum);
}

// Label: race, 1 x 32
#[kernel]
pub fn assume_that_lanes_run_in_step(out: &[Cell<u32>], mut tile: Shared<[u32; 32]>) {
    let tile = tile.cells();
    tile[t()].set(t() as u32); // here
    out[t()].set(tile[t() ^ 1].get()); // here
}

// Label: correct, 1 x 64
#[kernel]
pub fn swap_with_a_warp_sync(out: &[Cell<u32>], mut tile: Shared<[u32; 64]>) {
    let tile = tile.cells();
    tile[t()].set(t() as u32);
    warp::sync();
    out[t()].set(tile[t() ^ 1].get());
}

// Label: race, 1 x 64
#[kernel]
pub fn warp_sync_across_warps(out: &[Cell<u32>]) {
    out[t()].set(1); // here
    warp::sync();
    out[64 + t()].set(out[t() ^ 32].get()); // here
}

// Label: race, 1 x 32
#[kernel]
pub fn shuffle_orders_no_memory(out: &[Cell<u32>]) {
    out[t()].set(1); // here
    let other = warp::shuffle_xor(t(), 1);
    out[32 + t()].set(out[other].get()); // here
}

// Label: correct, 4 x 250
#[kernel]
pub fn write_adjacent_bytes(out: &[Cell<u8>]) {
    let cell = &out[thread::global_rank() * 3 % 1000];
    cell.set(cell.get() + 1);
}

// Label: race, 1 x 64
#[kernel]
pub unsafe fn write_a_byte_of_anothers_word(out: *mut u32) {
    unsafe {
        if t() == 0 {
            *out.add(5) = 7; // here
        }
        if t() == 40 {
            *out.cast::<u8>().add(22) = 1; // here
        }
    }
}

// Label: correct, 4 x 128
#[kernel]
pub fn reduce_and_scan(input: &[u32], out: &[Cell<u32>]) {
    let own = input[thread::global_rank()];
    let (sum, before) =
        (block::reduce(own, |a, b| a + b), block::inclusive_scan(own, |a, b| a + b));
    out[thread::global_rank()].set(block::broadcast(sum) - before);
}

// Label: correct, 4 x 64
#[kernel]
pub fn histogram_in_shared(input: &[u32], out: &[Atomic<u32>], mut bins: Shared<[u32; 16]>) {
    bins.atomics()[input[thread::global_rank()] as usize % 16].fetch_add(1, Relaxed);
    if let Some(&count) = bins.read().get(t()) {
        out[t()].fetch_add(count, Relaxed);
    }
}

// Label: race, 1 x 64
#[kernel]
pub fn race_in_a_function(out: &[Cell<u32>]) {
    put(&out[t() % 32], t() as u32);
}

#[inline(never)]
fn put(cell: &Cell<u32>, value: u32) {
    cell.set(value); // here
}

// Label: race, 1 x 64, two streams
#[kernel]
pub fn one_buffer_on_two_streams(out: &[Cell<u32>]) {
    out[t()].set(1); // here
}

// Label: correct, 1 x 64, two streams with an event
#[kernel]
pub fn one_buffer_after_an_event(out: &[Cell<u32>]) {
    out[t()].set(out[t()].get() + 1);
}

// Label: correct, 1 x 64, two streams
#[kernel]
pub fn atomics_on_two_streams(input: &[u32], out: &[Atomic<u32>]) {
    out[t()].fetch_add(input[t()], Relaxed);
}

// Label: race, 1 x 64, during an upload
#[kernel]
pub fn read_during_an_upload(input: &[u32], out: &[Cell<u32>]) {
    let value = input[t()]; // here
    out[t()].set(value);
}
