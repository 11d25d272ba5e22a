//! What the suite's tests share. `WARPSMITH_DEVICE` chooses where they run.
//!
//! `tests/single-source` runs the same tests with the kernels in their own crate. It has its own version of
//! this file, and the feature `same-crate`.
#![forbid(unsafe_code)]

mod helpers;
mod misuse;

pub use warpsmith::Module;
use warpsmith::{Device, Result};

pub use self::helpers::{assert_refused, in_child_process};

/// The kernels' PTX.
pub fn ptx() -> &'static str {
    warpsmith::include_kernels!(test_kernels).as_str()
}

/// Loads the kernels.
pub fn load(device: Device) -> Result<(Device, Module)> {
    let kernels = device.load(warpsmith::include_kernels!(test_kernels))?;
    Ok((device, kernels))
}

/// A device that no other test uses, with the kernels loaded.
pub fn open() -> Result<(Device, Module)> {
    load(Device::auto()?)
}

/// As [`open`], with the same kernels built for debugging.
pub fn open_debug() -> Result<(Device, Module)> {
    let device = Device::auto()?;
    let kernels = device.load(warpsmith::include_kernels!(debug_kernels))?;
    Ok((device, kernels))
}
