//! `host streams`: copies overlap kernels, on every device at once.

use std::time::Instant;

use anyhow::Result;
use gpu_kernels::scrambled;
use warpsmith::{Buffer, Device, Kernel, Safe, SliceMut, Stream, include_kernels};
use warpsmith_device::Disjoint;

use crate::array::indices_to_check;
use crate::gpu::Gpu;
use crate::options::within;
use crate::report::{say, verdict};

/// Each stream gets several pieces, so that little time passes before all are busy.
const PIECES_PER_STREAM: usize = 4;

/// The most rounds that the CPU's check runs.
const CPU_BUDGET: usize = 1 << 27;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The number of 32-bit words, up to 2^30.
    #[arg(long, value_name = "N", default_value_t = 100_003, value_parser = within(1..=1_usize << 30))]
    len: usize,
    /// Streams on each device, up to 64. Three can upload, compute and download at once; one cannot.
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = within(1..=64_usize))]
    streams: usize,
    /// The kernel's work for each word, up to a million.
    #[arg(long, value_name = "N", default_value_t = 16, value_parser = within(0..=1_000_000_u32))]
    rounds: u32,
}

pub(crate) fn run(gpu: &Gpu, Args { len, streams, rounds }: Args) -> Result<()> {
    let devices = Device::all(gpu.device.info().selector())?;
    let piece_len = len.div_ceil(devices.len() * streams * PIECES_PER_STREAM);
    let mut pipelines = Vec::new();
    for device in &devices {
        let kernel = device.load(include_kernels!(gpu_kernels))?.get(gpu_kernels::scramble)?;
        for _ in 0..streams {
            let (stream, buffer) = (device.new_stream()?, device.zeros(piece_len)?);
            pipelines.push(Pipeline { kernel: kernel.clone(), stream, buffer });
        }
    }

    // Only pinned memory can be copied while the host goes on.
    let mut words = gpu.device.pinned(len)?;
    words.host_mut()?.iter_mut().zip(0..).for_each(|(word, i)| *word = i);

    let clock = Instant::now();
    let turns = (0..pipelines.len()).cycle();
    for (piece, turn) in words.chunks_mut(piece_len)?.zip(turns) {
        pipelines[turn].submit(piece, rounds)?;
    }
    devices.iter().try_for_each(Device::synchronize)?;
    let time = clock.elapsed();

    let names: Vec<_> = devices.iter().map(|device| device.info().selector().to_string()).collect();
    say!(
        "Scrambled {len} words in {time:.2?}, with {streams} streams on each of: {}",
        names.join(", ")
    )?;
    let words = words.host()?;
    let fault = indices_to_check(len, CPU_BUDGET / rounds.max(1) as usize).find_map(|i| {
        let expected = scrambled(i as u32, rounds);
        (words[i] != expected).then(|| format!("word {i} is {}, not {expected}", words[i]))
    });
    verdict("streams", fault)
}

/// A stream, with device memory of its own so that it never waits for another.
struct Pipeline {
    kernel: Kernel<(u32, Disjoint<'static, u32>), Safe>,
    stream: Stream,
    buffer: Buffer<u32>,
}

impl Pipeline {
    /// Queues a piece's round trip, and does not wait for it.
    fn submit(&mut self, piece: SliceMut<'_, u32>, rounds: u32) -> warpsmith::Result<()> {
        let mut on_device = self.buffer.slice_mut(..piece.len())?;
        self.stream.copy(&piece, &mut on_device)?;
        self.kernel.cover(piece.len()).stream(&self.stream).launch(rounds, &mut on_device)?;
        self.stream.copy(&on_device, piece)
    }
}
