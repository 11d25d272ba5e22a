#![no_std]
use warpsmith_device::*;

#[kernel]
pub fn chosen_stride(out: DisjointStrided<u32>) {
    let _ = DisjointStrided { stride: thread::rank() as usize, ..out }; //~ private
}
