//! A library that is a `cdylib` too.

use warpsmith::prelude::*;

warpsmith::compile_kernels!();

#[kernel]
pub fn generate<T: Pod>(f: impl Fn(usize) -> T + Copy, out: Disjoint<T>) {
    for (i, out) in out {
        *out = f(i);
    }
}

/// What `f` gives on a device for each index below `len`.
pub fn on_device<T: Pod>(len: usize, f: impl Fn(usize) -> T + Copy) -> warpsmith::Result<Vec<T>> {
    let device = Device::auto()?;
    let mut out = device.zeros(len)?;
    device.get(generate)?.cover(len).launch(f, &mut out)?;
    out.to_vec()
}

#[unsafe(no_mangle)]
pub extern "C" fn sum_of_multiples(step: u32) -> u32 {
    on_device(10, |i| i as u32 * step).map_or(0, |all| all.iter().sum())
}

#[test]
fn a_unit_test_launches_kernels() {
    assert_eq!(sum_of_multiples(2), 90);
}
