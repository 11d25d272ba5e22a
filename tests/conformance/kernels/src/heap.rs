extern crate alloc;

use warpsmith_device::kernel;

#[kernel]
pub fn hold(bytes: usize, fail: bool) {
    let _held = core::hint::black_box(alloc::vec::Vec::<u8>::with_capacity(bytes));
    assert!(!fail, "asked to");
}
