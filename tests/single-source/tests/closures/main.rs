//! Closures, generic kernels and `std` in the host's own crate, against the same Rust on the CPU. The binary
//! needs nothing beside it, and `WARPSMITH_DEVICE` chooses where it runs.
#![deny(unsafe_code)]

mod buffers;
mod captures;
mod instances;
mod library;

use warpsmith::Result;
use warpsmith::prelude::*;

warpsmith::compile_kernels!();

#[kernel]
fn generate<T: Pod, F: Fn(usize) -> T + Copy>(f: F, out: Disjoint<T>) {
    for (i, out) in out {
        *out = f(i);
    }
}

/// What `f` gives on the device for each index below `len`.
fn on_device<T: Pod>(device: &Device, len: usize, f: impl Fn(usize) -> T + Copy) -> Result<Vec<T>> {
    let mut out = device.zeros(len)?;
    device.get(generate)?.cover(len).launch(f, &mut out)?;
    out.to_vec()
}

/// Asserts that `f` gives the same on both sides.
#[track_caller]
fn agree<T: Pod + PartialEq + std::fmt::Debug>(f: impl Fn(usize) -> T + Copy) {
    let found = Device::auto().and_then(|device| on_device(&device, 70, f));
    assert_eq!(found.unwrap(), Vec::from_iter((0..70).map(f)));
}
