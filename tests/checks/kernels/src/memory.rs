//! Bad addresses, and memory that nothing wrote.

extern crate alloc;

use alloc::vec::Vec;

use warpsmith_device::atomic::Ordering::Relaxed;
use warpsmith_device::*;

use crate::t;

// Label: bounds, 5 x 256
#[kernel]
pub unsafe fn write_one_past_the_end(out: *mut u32) {
    let i = thread::global_rank();
    if i <= 1024 {
        unsafe { out.add(i).write(1) }; // here
    }
}

// Label: correct, 5 x 256
#[kernel]
pub unsafe fn write_up_to_the_end(out: *mut u32) {
    let i = thread::global_rank();
    if i < 1024 {
        unsafe { out.add(i).write(1) };
    }
}

// Label: bounds, 1 x 32
#[kernel]
pub unsafe fn read_before_the_start(input: *const u32, out: *mut u32) {
    let before = unsafe { *input.add(t()).sub(1) }; // here
    unsafe { *out.add(t()) = before };
}

// Label: bounds, 1 x 33
#[kernel]
pub unsafe fn overrun_a_shared_array(
    out: *mut u32,
    mut first: Shared<[u32; 32]>,
    mut second: Shared<[u32; 32]>,
) {
    unsafe { *first.raw().add(t()) = 1 }; // here
    unsafe { *out.add(t()) = first.read()[t() % 32] + second.read()[t() % 32] };
}

// Label: correct, 1 x 32
#[kernel]
pub unsafe fn choose_between_shared_arrays(
    out: *mut u32,
    mut first: Shared<[u32; 32]>,
    mut second: Shared<[u8; 129]>,
) {
    let arrays = [first.raw().cast::<u8>(), second.raw()];
    unsafe { *arrays[t() % 2].add(t() * 4) = 1 };
    unsafe { *out.add(t()) = first.read()[t()] + u32::from(second.read()[128 - t()]) };
}

// Label: bounds, 1 x 32
#[kernel]
pub unsafe fn overrun_a_local_array(input: &[u32], out: &[Cell<u32>]) {
    let mut counts = [0; 31];
    unsafe { *counts.get_unchecked_mut(input[t()] as usize) += 1 }; // here
    out[t()].set(counts[input[3] as usize]);
}

// Label: correct, 1 x 32
#[kernel]
pub fn sort_a_local_array(input: &[u32], out: &[Cell<u32>]) {
    let mut values: [u32; 7] = core::array::from_fn(|i| input[(i * 5 + t()) % 9]);
    for end in 1..7 {
        let largest = (0..=7 - end).max_by_key(|&i| values[i]).unwrap_or(0);
        values.swap(largest, 7 - end);
    }
    out[t()].set(values[t() % 7]);
}

// Label: misaligned, 1 x 32
#[kernel]
pub unsafe fn read_a_word_at_any_byte(input: *const u8, out: *mut u32) {
    let word = unsafe { *input.add(t()).cast::<u32>() }; // here
    unsafe { *out.add(t()) = word };
}

// Label: correct, 1 x 32
#[kernel]
pub unsafe fn read_a_word_unaligned(input: *const u8, out: *mut u32) {
    unsafe { *out.add(t()) = input.add(t()).cast::<u32>().read_unaligned() };
}

// Label: freed, 1 x 32
#[kernel]
pub fn write_a_freed_buffer(freed: &[Cell<u32>]) {
    freed[t()].set(1); // here
}

// Label: unwritten, 1 x 32
#[kernel]
pub fn copy_a_new_buffer(fresh: &[u32], out: &[Cell<u32>]) {
    let value = fresh[t()]; // here
    out[t()].set(value);
}

// Label: unwritten, 1 x 32
#[kernel]
pub fn count_in_a_new_buffer(fresh: &[Atomic<u32>]) {
    fresh[t() % 4].fetch_add(1, Relaxed); // here
}

// Label: unwritten, 1 x 64
#[kernel]
pub fn branch_on_the_unwritten_half(fresh: &[Cell<u32>], out: &[Cell<u32>]) {
    fresh[t()].set(1);
    block::sync();
    let value = fresh[2 * t()].get(); // here
    if value == 1 {
        out[t()].set(1);
    }
}

// Label: correct, 1 x 64
#[kernel]
pub fn read_back_a_new_buffer(fresh: &[Cell<u32>], out: &[Cell<u32>]) {
    fresh[t()].set(1);
    block::sync();
    out[t()].set(fresh[63 - t()].get());
}

// Label: correct, 1 x 64
#[kernel]
pub fn load_and_do_not_use(fresh: &[Cell<u32>], out: &[Cell<u32>]) {
    if t() < 10 {
        fresh[t()].set(1);
    }
    let value = fresh[t()].get();
    out[t()].set(core::hint::select_unpredictable(t() < 10, value + 1, 0));
}

// Label: unwritten, 1 x 4
#[kernel]
pub unsafe fn read_a_vecs_spare_capacity(out: &[Cell<u32>]) {
    let mut values = Vec::<u32>::with_capacity(8);
    values.push(1);
    let value = unsafe { values.as_ptr().add(t()).read_volatile() }; // here
    out[t()].set(value);
}

// Label: correct, 2 x 4
#[kernel]
pub fn grow_a_vec_of_padded_pairs(input: &[u32], out: &[Cell<u32>]) {
    let mut pairs = Vec::new();
    for &value in &input[..5 + t()] {
        pairs.push((value as u8, Some(u64::from(value)).filter(|value| value % 2 == 0)));
    }
    let sum = pairs.iter().map(|&(low, even)| u64::from(low) + even.unwrap_or(1)).sum::<u64>();
    out[thread::global_rank()].set(sum as u32);
}
