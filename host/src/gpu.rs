//! The chosen device, with the example kernels on it.

use std::cell::OnceCell;
use std::time::Duration;

use anyhow::Result;
use warpsmith::{Device, Module, include_kernels};

pub(crate) struct Gpu {
    pub(crate) device: Device,
    kernels: OnceCell<Module>,
}

impl Gpu {
    pub(crate) fn new(device: Device) -> Self {
        Self { device, kernels: OnceCell::new() }
    }

    /// Loads them on first use, so that `devices` works even on a GPU too old to run them.
    pub(crate) fn kernels(&self) -> Result<&Module> {
        if let Some(kernels) = self.kernels.get() {
            return Ok(kernels);
        }
        let kernels = self.device.load(include_kernels!(gpu_kernels))?;
        Ok(self.kernels.get_or_init(|| kernels))
    }

    /// Waits for the work that `launch` starts, and returns the device's time for it.
    pub(crate) fn time(&self, launch: impl FnOnce() -> warpsmith::Result<()>) -> Result<Duration> {
        let stream = self.device.default_stream();
        let start = stream.record()?;
        launch()?;
        Ok(stream.record()?.elapsed_since(&start)?)
    }
}
