//! The conformance suite, with its kernels in this crate and found by `Device::get`.
#![allow(unreachable_pub, reason = "this crate stands in for two libraries")]

extern crate self as conformance;
extern crate self as test_kernels;

#[path = "../../conformance/src/helpers.rs"]
mod helpers;
#[path = "../../conformance/kernels/src/lib.rs"]
#[allow(unused_attributes, reason = "it is the root of a `no_std` crate too")]
#[allow(dead_code, unused_imports, reason = "it has what only a kernel crate's tests use")]
mod kernels;
#[path = "../../conformance/tests/suite/main.rs"]
mod suite;

use std::ops::Deref;

pub use helpers::{assert_refused, in_child_process};
pub use kernels::*;
use suite::{bytes, random, random_values};
use warpsmith::{Device, Kernel, Raw, Result, Unsafe};

warpsmith::compile_kernels!();

/// The device, which has `get`, `set` and `read` itself.
pub struct Module(Device);

impl Deref for Module {
    type Target = Device;

    fn deref(&self) -> &Device {
        &self.0
    }
}

impl Module {
    fn device(&self) -> &Device {
        &self.0
    }

    fn get_raw(&self, symbol: &str) -> Result<Kernel<Raw, Unsafe>> {
        // SAFETY: this is the compiler's own output.
        unsafe { self.0.load_ptx(ptx()) }?.get_raw(symbol)
    }
}

fn ptx() -> &'static str {
    warpsmith::__private::Table::ptx_of(module_path!()).expect("this crate has kernels")
}

fn load(device: Device) -> Result<(Device, Module)> {
    Ok((device.clone(), Module(device)))
}

fn open() -> Result<(Device, Module)> {
    load(Device::auto()?)
}

/// The profile decides whether these kernels are a debug build.
use open as open_debug;
