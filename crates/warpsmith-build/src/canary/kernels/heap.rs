//! A kernel that reaches each function of the allocator.
#![no_std]

extern crate alloc;

use warpsmith_device::{Slot, kernel};

#[kernel]
pub fn grows(len: usize, out: Slot<usize>) {
    let mut values = alloc::vec![0_u32; len];
    values.push(1);
    out.set(core::hint::black_box(values.clone()).len());
}
