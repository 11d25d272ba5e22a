//! `host block-add`: a block for each element, which prints its sum from the kernel.

use std::iter::zip;

use anyhow::Result;

use crate::gpu::Gpu;
use crate::report::{difference, verdict};

const LEN: i32 = 10;

pub(crate) fn run(gpu: &Gpu) -> Result<()> {
    let a: Vec<i32> = (0..LEN).map(|i| -i).collect();
    let b: Vec<i32> = (0..LEN).map(|i| i * i).collect();

    let (device_a, device_b) = (gpu.device.upload(&a)?, gpu.device.upload(&b)?);
    let mut c = gpu.device.zeros(a.len())?;
    let kernel = gpu.kernels()?.get(gpu_kernels::block_add)?;
    kernel.grid(LEN).block(1).launch(&device_a, &device_b, &mut c)?;

    verdict("block-add", difference(&c.to_vec()?, zip(a, b).map(|(a, b)| a + b)))
}
