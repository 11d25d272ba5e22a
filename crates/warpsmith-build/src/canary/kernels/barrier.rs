//! A kernel that the compiler must refuse.
#![no_std]

use warpsmith_device::{block, kernel, thread};

#[kernel]
pub fn divergent() {
    if thread::rank() < 5 {
        block::sync();
    }
}
