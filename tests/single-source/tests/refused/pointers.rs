//! Types with pointers, which the bound `DeviceCopy` admits on the host.

use warpsmith::prelude::*;

warpsmith::compile_kernels!();

#[kernel]
fn read<T: DeviceCopy>(values: &[T]) {}

#[kernel]
fn take<T: DeviceCopy>(value: T) {}

#[kernel]
fn call<F: Fn() -> usize>(f: F) {}

#[derive(Clone, Copy)]
enum Link {
    End,
    Next(&'static u32),
}

pub fn in_a_buffer(device: Device, values: Buffer<Link>) {
    _ = device.get(read).unwrap().cover(1).launch(&values); //~ `Link`, which holds `&u32`, which is not `DeviceCopy`
}

pub fn by_value(device: Device) {
    _ = device.get(take).unwrap().cover(1).launch((1_u8, "text")); //~ holds `&str`
}

pub fn in_a_captured_buffer(device: Device, values: Buffer<fn()>) {
    let values = values.capture();
    _ = device.get(call).unwrap().cover(1).launch(move || values.len()); //~ `fn()`, which is not `DeviceCopy`
}
