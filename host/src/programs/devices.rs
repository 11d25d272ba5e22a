//! `host devices`: what each device is, and its limits.

use anyhow::Result;
use warpsmith::Device;

use crate::report::say;

/// Lists every device of the same kind as `chosen`.
pub(crate) fn run(chosen: &Device) -> Result<()> {
    Device::all(chosen.info().selector())?.iter().try_for_each(describe)
}

fn describe(device: &Device) -> Result<()> {
    let info = device.info();
    let version = |(major, minor)| format!("{major}.{minor}");
    let mebibytes = |bytes: u64| format!("{} MiB", bytes >> 20);
    let bytes = |bytes| format!("{bytes} bytes");
    let extents = |[x, y, z]: [u32; 3]| format!("{x} x {y} x {z}");
    let yes_no = |fact| if fact { "yes" } else { "no" }.to_owned();

    say!("Device {}", info.selector())?;
    let rows = [
        ("Name", info.name.clone()),
        ("Compute capability", version(info.compute_capability)),
        ("Driver version", version(info.driver_version)),
        ("Clock rate", format!("{} MHz", info.clock_khz / 1000)),
        ("Free memory", mebibytes(device.free_memory()?)),
        ("Total memory", mebibytes(info.total_memory)),
        ("Constant memory", bytes(info.constant_memory)),
        ("Multiprocessors (SMs)", info.multiprocessors.to_string()),
        ("Shared memory per block", bytes(info.shared_memory_per_block)),
        ("Registers per block", info.registers_per_block.to_string()),
        ("Warp size", info.warp_size.to_string()),
        ("Most threads per block", info.max_threads_per_block.to_string()),
        ("Largest block", extents(info.max_block)),
        ("Largest grid", extents(info.max_grid)),
        ("Largest memory pitch", bytes(info.max_pitch)),
        ("Texture alignment", bytes(info.texture_alignment)),
        ("Copy overlap", yes_no(info.copy_overlap)),
        ("Concurrent kernels", yes_no(info.concurrent_kernels)),
        ("Run-time limit", yes_no(info.run_time_limit)),
    ];
    rows.iter().try_for_each(|(label, value)| say!("  {label:<25} {value}"))
}
