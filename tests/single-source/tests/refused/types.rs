//! Closures that rustc itself refuses.

use warpsmith::prelude::*;

#[kernel]
fn fill<F: Fn(usize) -> u32>(f: F, out: Disjoint<u32>) {}

#[kernel]
fn step<F: FnMut()>(f: F) {}

pub fn owns_a_vec(device: Device, values: Vec<u32>, mut out: Buffer<u32>) {
    _ = device.get(fill).unwrap().cover(1).launch(move |i| values[i], &mut out); //~ `Vec<u32>: Copy`
}

pub fn changes_a_variable(device: Device, mut total: u32) {
    _ = device.get(step).unwrap().cover(1).launch(|| total += 1); //~ `&mut u32: Copy`
}

pub fn has_the_wrong_argument_beside_it(device: Device, out: Buffer<u32>) {
    _ = device.get(fill).unwrap().cover(1).launch(|_| 1, &out); //~ cannot be passed for a kernel parameter
}
