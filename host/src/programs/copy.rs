//! `host copy`: data goes round every kind of copy, and must come back unchanged.

use anyhow::Result;

use crate::gpu::Gpu;
use crate::report::{difference, say, verdict};

const LEN: usize = 100_003;

pub(crate) fn run(gpu: &Gpu) -> Result<()> {
    let mut random = fastrand::Rng::with_seed(1);
    let original: Vec<u32> = (0..LEN).map(|_| random.u32(..)).collect();

    let first = gpu.device.upload(&original)?;
    let (mut second, mut third) = (gpu.device.zeros(LEN)?, gpu.device.zeros(LEN)?);
    gpu.kernels()?.get(gpu_kernels::copy)?.cover(LEN).launch(&first, &mut second)?;
    third.copy_from(&second)?;
    let back = third.to_vec()?;

    say!("Copied {LEN} words: host to device, by a kernel, device to device, and device to host")?;
    verdict("copy", difference(&back, original.into_iter()))
}
