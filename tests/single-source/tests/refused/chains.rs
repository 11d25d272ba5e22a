//! Parallel iterators that would take a pointer to the device, or bring one back.

use warpsmith::prelude::*;

warpsmith::compile_kernels!();

pub fn captures_a_vector(device: Device, table: Vec<u32>) {
    _ = device.par_range(0..3).map(|i| table[i]).sum::<u32>(); //~ captures `table`, which holds elements in the host's memory
}

pub fn captures_a_cell(mut values: Buffer<u32>, calls: std::cell::Cell<u32>) {
    _ = values.par_sort_by_key(|x| calls.replace(*x)); //~ a value that can change behind a shared reference
}

pub fn collects_references(device: Device) {
    _ = device.par_range(0..3).map(|_| "text").collect::<Vec<_>>(); //~ `&str`, which is not `DeviceCopy`
}
