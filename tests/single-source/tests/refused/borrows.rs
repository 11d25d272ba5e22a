//! Races and dangling handles, which the borrow checker refuses.

use warpsmith::prelude::*;

#[kernel]
fn fill<F: Fn(usize) -> u32>(f: F, out: Disjoint<u32>) {}

pub fn reads_what_the_kernel_writes(device: Device, mut out: Buffer<u32>) {
    let same = out.capture();
    _ = device.get(fill).unwrap().cover(1).launch(|i| same[i], &mut out); //~ cannot borrow `out` as mutable
}

pub fn reads_what_it_writes_itself(mut buffer: Buffer<u32>) {
    let cells = buffer.capture_cells();
    let values = buffer.capture(); //~ cannot borrow `buffer` as immutable
    _ = || cells[0].set(values[1]);
}

pub fn has_atomics_and_cells_of_one_buffer(mut buffer: Buffer<u32>) {
    let cells = buffer.capture_cells();
    let atomics = buffer.capture_atomics(); //~ more than once
    _ = || cells[0].set(atomics[0].load(Ordering::Relaxed));
}

pub fn outlives_the_buffer(device: Device, buffer: Buffer<u32>, mut out: Buffer<u32>) {
    let handle = buffer.capture();
    drop(buffer); //~ cannot move out of `buffer`
    _ = device.get(fill).unwrap().cover(1).launch(|i| handle[i], &mut out);
}
