//! The commands, one file each.

mod add;
mod block_add;
mod copy;
mod devices;
mod files;
mod matmul;
mod pi;
mod vec_add;

use anyhow::Result;
use clap::Subcommand;

use crate::gpu::Gpu;

/// What runs when no command is given.
pub(crate) const ALL: [&str; 7] =
    ["devices", "add", "block-add", "vec-add", "copy", "pi", "matmul"];

#[derive(Subcommand)]
pub(crate) enum Program {
    /// List the devices and their limits.
    Devices,
    /// Add two integers in one thread.
    Add(add::Args),
    /// Add two vectors, one element a block. Each block prints its sum.
    BlockAdd,
    /// Add two arrays, one element a thread.
    VecAdd(vec_add::Args),
    /// Copy from the host to the device, through a kernel, within the device, and back.
    Copy,
    /// Integrate 4/(1+x²) from 0 to 1, with shared memory and barriers.
    Pi(pi::Args),
    /// Multiply two matrices, in tiles of shared memory.
    Matmul(matmul::Args),
}

impl Program {
    pub(crate) fn run(self, gpu: &Gpu) -> Result<()> {
        match self {
            Self::Devices => devices::run(&gpu.device),
            Self::Add(args) => add::run(gpu, args),
            Self::BlockAdd => block_add::run(gpu),
            Self::VecAdd(args) => vec_add::run(gpu, args),
            Self::Copy => copy::run(gpu),
            Self::Pi(args) => pi::run(gpu, args),
            Self::Matmul(args) => matmul::run(gpu, args),
        }
    }
}
