//! The least time that a GPU could take for a kernel's work.

use anyhow::Result;
use cudarc::driver::result::device;
use cudarc::driver::sys::CUdevice_attribute::*;
use warpsmith::Device;

/// What bounds a kernel.
#[derive(Clone, Copy)]
pub(crate) enum Work {
    /// Bytes moved, if each input is read once and each output written once.
    Bytes(usize),
    /// Single-precision operations, of which a multiply-add is two.
    Flops(usize),
    /// Instructions of any kind, counted for each thread.
    Instructions(usize),
    /// The count depends on how the math library is written.
    Unknown,
}

/// Nominal peaks, a second.
#[derive(Clone, Copy)]
pub(crate) struct Limits {
    pub(crate) bytes: f64,
    pub(crate) flops: f64,
    instructions: f64,
}

impl Limits {
    /// `gpu` must not be an emulator.
    pub(crate) fn of(gpu: &Device) -> Result<Self> {
        let info = gpu.info();
        let handle = device::get(info.ordinal as i32)?;
        // SAFETY: the driver has just given the handle.
        let attribute = |name| unsafe { device::get_attribute(handle, name) }.map(f64::from);
        let memory_hz = attribute(CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE)? * 1e3;
        let bus_bytes = attribute(CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH)? / 8.0;
        let cycles = f64::from(info.multiprocessors) * f64::from(info.clock_khz) * 1e3;
        let float_lanes = if info.compute_capability <= (8, 0) { 64.0 } else { 128.0 };
        Ok(Self {
            // Memory transfers on both edges of its clock.
            bytes: 2.0 * memory_hz * bus_bytes,
            flops: 2.0 * float_lanes * cycles,
            // A multiprocessor has four schedulers, each of which issues to one warp in a cycle.
            instructions: 4.0 * 32.0 * cycles,
        })
    }

    /// The share of the limit that doing `work` in `seconds` reaches, and that limit's name.
    pub(crate) fn share(&self, work: Work, seconds: f64) -> Option<(f64, &'static str)> {
        let (amount, peak, name) = match work {
            Work::Bytes(bytes) => (bytes, self.bytes, "memory"),
            Work::Flops(flops) => (flops, self.flops, "f32"),
            Work::Instructions(count) => (count, self.instructions, "issue"),
            Work::Unknown => return None,
        };
        Some((amount as f64 / peak / seconds, name))
    }
}
