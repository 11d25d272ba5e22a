//! A closure that captures a reference, and one to a `CAPTURED`, which the check fills in.
#![no_std]

use warpsmith_device::abi::{Compiled, Entry, Query};
use warpsmith_device::{Slot, kernel};

#[kernel]
fn call<F: Fn() -> usize + Copy>(f: F, out: Slot<usize>) {
    out.set(f());
}

fn get<F: Fn() -> usize + Copy>(_: F) -> bool {
    Entry::compiled(&call::<F>(Query::<Compiled>::default())).is_some()
}

pub fn launch(first: usize, second: CAPTURED) -> bool {
    get(|| first + size_of_val(&second))
}
