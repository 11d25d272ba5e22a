//! `host pi`: a sum over 3-D blocks, through shared memory.

use std::num::NonZero;

use anyhow::Result;
use gpu_kernels::PI_BLOCK;

use crate::gpu::Gpu;
use crate::report::{say, verdict};

/// Enough to fill a multiprocessor. With more steps than threads, each thread takes several.
const BLOCKS_PER_MULTIPROCESSOR: usize = 32;

/// The rule's own error is 1/(12 steps²), so the CPU gains nothing by taking more steps than this.
const MAX_CPU_STEPS: usize = 10_000_000;

/// Allows for rounding, since the two sides add in different orders.
const TOLERANCE: f64 = 1e-10;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The number of intervals of the midpoint rule.
    #[arg(long, value_name = "N", default_value = "100000")]
    steps: NonZero<usize>,
}

pub(crate) fn run(gpu: &Gpu, args: Args) -> Result<()> {
    let steps = args.steps.get();
    let most = gpu.device.info().multiprocessors as usize * BLOCKS_PER_MULTIPROCESSOR;
    let blocks = steps.div_ceil(PI_BLOCK.pow(3)).min(most);

    let mut parts = gpu.device.zeros(blocks)?;
    let kernel = gpu.kernels()?.get(gpu_kernels::pi)?;
    let time = gpu.time(|| kernel.grid(blocks).launch(steps, &mut parts))?;
    let pi: f64 = parts.to_vec()?.iter().sum();

    say!("pi = {pi:.15}, from {steps} steps in {time:.2?}")?;
    let expected = midpoint_rule(steps.min(MAX_CPU_STEPS));
    let is_close = (pi - expected).abs() <= TOLERANCE;
    verdict("pi", (!is_close).then(|| format!("the CPU makes it {expected:.15}")))
}

fn midpoint_rule(steps: usize) -> f64 {
    let midpoints = (0..steps).map(|step| (step as f64 + 0.5) / steps as f64);
    midpoints.map(|x| 4.0 / (1.0 + x * x)).sum::<f64>() / steps as f64
}
