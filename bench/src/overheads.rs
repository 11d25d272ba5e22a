//! What the runtime adds to the driver's own calls, by the host's clock.
//!
//! The bare calls run in the primary context, which the runtime leaves current on this thread.

use std::ffi::CString;
use std::ptr;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use bench_chains::gpu;
use cudarc::driver::result::{self as driver, DriverError, module, stream};
use cudarc::driver::sys::CUdeviceptr;
use warpsmith::include_kernels;

use crate::rig::Rig;
use crate::timing::{Pair, Side, schedule};

type Measure = fn(&Rig) -> Result<Vec<Overhead>>;

pub(crate) const OVERHEADS: [(&str, Measure); 2] = [("launch", launch), ("copy", copy)];

/// Few enough that the driver's queue does not fill, which would time the GPU instead.
const BATCH: u32 = 256;
/// A batch is short, so the host's noise needs more of them to average out.
const BATCHES_PER_ROUND: usize = 16;
const COPIES_PER_ROUND: usize = 4;
const COPY_BYTES: usize = 256 << 20;

pub(crate) struct Overhead {
    pub(crate) name: &'static str,
    pub(crate) figure: Figure,
    pub(crate) times: Pair,
}

/// How a row shows its time.
pub(crate) enum Figure {
    TimePerLaunch,
    CopyRate,
}

impl Figure {
    pub(crate) fn of(&self, seconds: f64) -> f64 {
        match self {
            Self::TimePerLaunch => seconds * 1e6 / f64::from(BATCH),
            Self::CopyRate => COPY_BYTES as f64 / 1e9 / seconds,
        }
    }

    pub(crate) fn unit(&self) -> &'static str {
        match self {
            Self::TimePerLaunch => "µs",
            Self::CopyRate => "GB/s",
        }
    }
}

/// Times `run` for each side in turn, starting from an idle GPU.
fn in_turns(rig: &Rig, rounds: usize, mut run: impl FnMut(Side) -> Result<()>) -> Result<Pair> {
    let mut runs = Vec::<(_, Duration)>::new();
    for turn in schedule(rounds) {
        let start = Instant::now();
        run(turn.side)?;
        runs.push((turn, start.elapsed()));
        rig.device.synchronize()?;
    }
    Ok(Pair::of(&runs))
}

/// Device memory that the runtime knows nothing of.
struct Bare(CUdeviceptr);

impl Bare {
    fn zeros(bytes: usize) -> Result<Self, DriverError> {
        // SAFETY: the memory is set before anything reads it.
        unsafe {
            let memory = Self(driver::malloc_sync(bytes)?);
            driver::memset_d8_sync(memory.0, 0, bytes)?;
            driver::ctx::synchronize().map(|()| memory)
        }
    }
}

impl Drop for Bare {
    fn drop(&mut self) {
        // SAFETY: this owns the memory, and the call waits for its users.
        let _ = unsafe { driver::free_sync(self.0) };
    }
}

/// The bare side queues one block of `vec_add`. Ours does the same, or runs a parallel iterator on 1,000 elements.
fn launch(rig: &Rig) -> Result<Vec<Overhead>> {
    const LEN: usize = 256;
    let ptx = include_kernels!(gpu_kernels);
    let kernel = rig.device.load(ptx)?.get(gpu_kernels::vec_add)?;
    let (a, b) = (rig.device.zeros(LEN)?, rig.device.zeros(LEN)?);
    let mut c = rig.device.zeros(LEN)?;

    let text = CString::new(ptx.as_str())?;
    // SAFETY: the text ends in NUL.
    let loaded = unsafe { module::load_data(text.as_ptr().cast()) }?;
    // SAFETY: the module is loaded.
    let function = unsafe { module::get_function(loaded, c"vec_add".into()) }?;
    let queue = stream::create(stream::StreamKind::NonBlocking)?;
    let memory = [Bare::zeros(4 * LEN)?, Bare::zeros(4 * LEN)?, Bare::zeros(4 * LEN)?];
    let mut values = memory.each_ref().map(|memory| [memory.0, LEN as u64]);
    let mut params: Vec<_> =
        values.as_flattened_mut().iter_mut().map(|value| ptr::from_mut(value).cast()).collect();

    let mut against_bare = |name, waits: bool, ours: &mut dyn FnMut() -> warpsmith::Result<()>| {
        let mut bare = || -> Result<_, DriverError> {
            // SAFETY: the parameters are three slices, each a pointer and then its length.
            unsafe {
                driver::launch_kernel(
                    function,
                    (1, 1, 1),
                    (LEN as u32, 1, 1),
                    0,
                    queue,
                    &mut params,
                )?;
                if waits { stream::synchronize(queue) } else { Ok(()) }
            }
        };
        let batch = |side| {
            (0..BATCH).try_for_each(|_| if side == Side::Rust { Ok(ours()?) } else { Ok(bare()?) })
        };
        let times = in_turns(rig, rig.rounds * BATCHES_PER_ROUND, batch);
        times.map(|times| Overhead { name, figure: Figure::TimePerLaunch, times })
    };
    let (on, x) = (rig.device.default_stream(), gpu::random_floats(&rig.device, 1000)?);
    let (mut out, mut total, mut count) =
        (rig.device.zeros(1000)?, rig.device.zeros(1)?, rig.device.zeros(1)?);
    let rows = vec![
        against_bare("Launch", false, &mut || kernel.cover(LEN).launch(&a, &b, &mut c))?,
        against_bare("Queue a map and zip", false, &mut || {
            gpu::map_and_zip(on, x.as_slice(), x.as_slice(), &mut out)
        })?,
        against_bare("Queue a filter", false, &mut || gpu::filter(on, &x, &mut out, &mut count))?,
        against_bare("Queue a sum", false, &mut || gpu::map_then_sum(on, &x, &mut total))?,
        against_bare("Wait for a sum", true, &mut || gpu::map_then_sum_and_wait(&x).map(drop))?,
    ];
    // SAFETY: the launches have ended, and neither handle is used again.
    unsafe { stream::destroy(queue).and(module::unload(loaded)) }?;
    Ok(rows)
}

/// Both sides copy to and from the same host memory. The bare calls are those behind `cudaMemcpy`.
fn copy(rig: &Rig) -> Result<Vec<Overhead>> {
    let mut data = vec![0_u8; COPY_BYTES];
    fastrand::Rng::with_seed(1).fill(&mut data);
    let (mut ours, bare) = (rig.device.zeros::<u8>(COPY_BYTES)?, Bare::zeros(COPY_BYTES)?);
    let (mut pageable, mut pinned) = (data.clone(), rig.device.pinned::<u8>(COPY_BYTES)?);
    let mut pinned = pinned.host_mut()?;
    pinned.copy_from_slice(&data);

    let mut rows = Vec::new();
    for (host, [up, down]) in [
        (&mut pageable[..], ["Pageable to device", "Device to pageable"]),
        (&mut pinned[..], ["Pinned to device", "Device to pinned"]),
    ] {
        let times = in_turns(rig, rig.rounds * COPIES_PER_ROUND, |side| match side {
            Side::Rust => Ok(ours.copy_from_host(host)?),
            Side::Cuda => {
                // SAFETY: both ends have `COPY_BYTES`.
                unsafe { driver::memcpy_htod_sync(bare.0, host) }?;
                // From pageable memory, the call returns before the last part has arrived.
                Ok(driver::ctx::synchronize()?)
            }
        })?;
        rows.push(Overhead { name: up, figure: Figure::CopyRate, times });

        host.fill(0);
        ours.copy_to_host(host)?;
        ensure!(*host == data, "the bytes changed on their way to the device and back");
        let times = in_turns(rig, rig.rounds * COPIES_PER_ROUND, |side| match side {
            Side::Rust => Ok(ours.copy_to_host(host)?),
            // SAFETY: both ends have `COPY_BYTES`.
            Side::Cuda => Ok(unsafe { driver::memcpy_dtoh_sync(host, bare.0) }?),
        })?;
        rows.push(Overhead { name: down, figure: Figure::CopyRate, times });
    }
    Ok(rows)
}
