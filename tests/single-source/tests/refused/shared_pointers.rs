//! References that one thread would hand to another.

use warpsmith::prelude::*;

warpsmith::compile_kernels!();

fn leaked() -> &'static std::cell::Cell<u32> {
    Box::leak(Box::default())
}

#[kernel]
fn shuffled() {
    warp::shuffle(leaked(), 0).set(1); //~ threads cannot share `&Cell<u32>`
}

#[kernel]
fn broadcast() {
    block::broadcast([Some(leaked())]); //~ threads cannot share
}

#[kernel]
fn in_shared_memory(tile: UninitShared<[Holder; 4]>) {
    tile.init(|_| Holder(leaked())); //~ threads cannot share `Holder`
}

#[derive(Clone, Copy)]
struct Holder(&'static std::cell::Cell<u32>);

/// On a GPU these would point to a thread's own copy.
pub fn returns_a_reference_to_an_element(values: &'static warpsmith::Buffer<u32>) {
    _ = values.par_iter().map(|x| x).max(); //~ `&u32`, which is not `DeviceCopy`
}
