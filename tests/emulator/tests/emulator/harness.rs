//! Wraps fragments of PTX in kernels and runs them.

use warpsmith_emu::{Config, Device, Error, Fault, Launch, Result};

pub(crate) const HEADER: &str = ".version 8.3\n.target sm_90a\n.address_size 64\n";

pub(crate) fn device() -> Device {
    let mut config = Config::default();
    config.capture_output = true;
    Device::new(config)
}

/// Checks all but unwritten memory, which `%data` is.
pub(crate) fn checking_device() -> Device {
    let mut config = Config::default();
    config.checks = "bounds,races,sync,limit=1000000".parse().unwrap();
    Device::new(config)
}

/// Runs a [`module`] with checks. Its report must start with `title`, or be absent if that is empty.
#[track_caller]
pub(crate) fn assert_report(ptx: &str, launch: Launch, title: &str) {
    match run_on(&checking_device(), ptx, launch) {
        Ok(_) if title.is_empty() => {}
        Err(Error::Fault(fault)) if !title.is_empty() && fault.to_string().starts_with(title) => {}
        Ok(_) => panic!("expected `{title}` from {ptx}"),
        Err(error) => panic!("expected `{title}` from {ptx}, but got: {error}"),
    }
}

pub(crate) fn launch(blocks: u32, threads: u32) -> Launch {
    Launch::new([blocks, 1, 1], [threads, 1, 1])
}

/// A module with `items` and a kernel `test`. In `body`, `%t` is the thread's index in the grid,
/// `%data` a zeroed buffer, and `%out` the thread's own result, which starts at 0.
pub(crate) fn module(items: &str, body: &str) -> String {
    format!(
        "{HEADER}{items}
        .visible .entry test(.param .u64 results, .param .u64 data) {{
            .reg .pred %p<9>; .reg .b16 %h<9>; .reg .b32 %t, %out, %r<9>; .reg .b64 %data, %own, %d<9>;
            mov.u32 %r0, %ctaid.x; mov.u32 %r1, %ntid.x; mov.u32 %t, %tid.x;
            mad.lo.u32 %t, %r0, %r1, %t; mov.u32 %out, 0; ld.param.u64 %data, [data];
            {body}
            ld.param.u64 %own, [results]; mad.wide.u32 %own, %t, 4, %own; st.global.u32 [%own], %out;
        }}"
    )
}

pub(crate) const DATA_BYTES: usize = 4096;

pub(crate) fn read<T: bytemuck::Pod>(device: &Device, address: u64, len: usize) -> Vec<T> {
    let mut values = vec![T::zeroed(); len];
    device.read(address, bytemuck::cast_slice_mut(&mut values)).unwrap();
    values
}

/// Runs a [`module`], and returns each thread's `%out` and the words of `%data`.
pub(crate) fn run_on(device: &Device, ptx: &str, launch: Launch) -> Result<(Vec<u32>, Vec<u32>)> {
    let threads = (launch.grid[0] * launch.block[0]) as usize;
    let (results, data) = (device.alloc(4 * threads)?, device.alloc(DATA_BYTES)?);
    let function = device.load(ptx)?.function("test")?;
    device.launch(&function, &launch, &[&results.to_le_bytes(), &data.to_le_bytes()])?;
    Ok((read(device, results, threads), read(device, data, DATA_BYTES / 4)))
}

#[track_caller]
pub(crate) fn run(items: &str, body: &str, launch: Launch) -> (Vec<u32>, Vec<u32>) {
    run_on(&device(), &module(items, body), launch).unwrap()
}

/// Checks each thread's `%out` in one block.
#[track_caller]
pub(crate) fn expect(items: &str, body: &str, threads: u32, expected: impl Fn(u32) -> u32) {
    let expected: Vec<_> = (0..threads).map(expected).collect();
    assert_eq!(run(items, body, launch(1, threads)).0, expected, "{body}");
}

#[track_caller]
pub(crate) fn fault(items: &str, body: &str, launch: Launch) -> Fault {
    match run_on(&device(), &module(items, body), launch) {
        Err(Error::Fault(fault)) => *fault,
        other => panic!("expected a fault from `{body}`, got {:?}", other.map(drop)),
    }
}

/// The number of the one line of `text` that holds `marker`.
pub(crate) fn line_of(text: &str, marker: &str) -> u32 {
    text.lines().position(|line| line.contains(marker)).unwrap() as u32 + 1
}
