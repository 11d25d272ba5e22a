//! `host add`: the smallest launch there is.

use anyhow::Result;

use crate::gpu::Gpu;
use crate::report::{difference, say, verdict};

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub(crate) struct Args {
    /// A 32-bit integer.
    #[arg(default_value_t = 2, requires = "b")]
    a: i32,
    /// Another.
    #[arg(default_value_t = 7)]
    b: i32,
}

pub(crate) fn run(gpu: &Gpu, Args { a, b }: Args) -> Result<()> {
    let mut sum = gpu.device.zeros(1)?;
    gpu.kernels()?.get(gpu_kernels::add)?.grid(1).block(1).launch(a, b, &mut sum)?;
    let sum = sum.to_vec()?;

    say!("{a} + {b} = {}", sum[0])?;
    verdict("add", difference(&sum, [i64::from(a) + i64::from(b)].into_iter()))
}
