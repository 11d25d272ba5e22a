//! The commands, one file each.

mod add;
mod bfs;
mod block_add;
mod blur;
mod copy;
mod devices;
mod files;
mod histogram;
mod jacobi;
mod mandelbrot;
mod matmul;
mod nbody;
mod pi;
mod streams;
mod trace;
mod vec_add;

use anyhow::Result;
use clap::Subcommand;

use crate::gpu::Gpu;

/// What runs when no command is given.
pub(crate) const ALL: [&str; 15] = [
    "devices",
    "add",
    "block-add",
    "vec-add",
    "copy",
    "pi",
    "matmul",
    "blur",
    "histogram",
    "mandelbrot",
    "trace",
    "nbody",
    "jacobi",
    "bfs",
    "streams",
];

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
    /// Blur a PNG or JPEG image, through a texture and constant memory.
    Blur(blur::Args),
    /// Count a file's bytes, with atomics in shared memory.
    Histogram(histogram::Args),
    /// Draw the Mandelbrot set.
    Mandelbrot(mandelbrot::Args),
    /// Trace paths of light through a scene of enums.
    Trace(trace::Args),
    /// Move bodies under their own gravity, in tiles of shared memory.
    Nbody(nbody::Args),
    /// Solve Laplace's equation in a cube, sweeping until it converges.
    Jacobi(jacobi::Args),
    /// Search a random graph breadth first, with a warp for each vertex.
    Bfs(bfs::Args),
    /// Overlap copies with kernels, on several streams of every device.
    Streams(streams::Args),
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
            Self::Blur(args) => blur::run(gpu, args),
            Self::Histogram(args) => histogram::run(gpu, args),
            Self::Mandelbrot(args) => mandelbrot::run(gpu, args),
            Self::Trace(args) => trace::run(gpu, args),
            Self::Nbody(args) => nbody::run(gpu, args),
            Self::Jacobi(args) => jacobi::run(gpu, args),
            Self::Bfs(args) => bfs::run(gpu, args),
            Self::Streams(args) => streams::run(gpu, args),
        }
    }
}
