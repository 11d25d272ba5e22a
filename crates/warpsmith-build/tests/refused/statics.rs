#![no_std]
#![forbid(unsafe_code)]
use warpsmith_device::*;

static STEP: spin::Mutex<Option<fn()>> = spin::Mutex::new(None);

#[kernel]
pub fn install() {
    *STEP.lock() = Some(block::sync);
}

#[kernel]
pub fn call() {
    let step = *STEP.lock();
    if thread::rank() < 32 { step.unwrap()(); } //~ that another kernel left there
}
