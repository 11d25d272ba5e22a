//! `host vec-add`: adds two arrays, from files or made up.

use std::iter::zip;

use anyhow::{Result, ensure};
use warpsmith::{Buffer, Kernel, Module, Safe};
use warpsmith_device::Disjoint;

use super::files::Files;
use crate::array::{Array, Float, sample};
use crate::gpu::Gpu;
use crate::report::{difference, say, verdict};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    files: Option<Files>,
    /// The length of the arrays, when there are no files.
    #[arg(long, value_name = "N", default_value_t = 100_003, conflicts_with = "Files")]
    len: usize,
    /// Threads a block. With Y or Z the grid is small and 3-D, and its threads stride over the arrays.
    #[arg(long, value_name = "X[,Y[,Z]]", default_value = "256", value_parser = parse_block)]
    block: [u32; 3],
}

type VecAdd<T> = Kernel<(&'static [T], &'static [T], Disjoint<'static, T>), Safe>;

/// A type with a kernel that adds it.
trait Addend: Float {
    fn kernel(kernels: &Module) -> warpsmith::Result<VecAdd<Self>>;
}

impl Addend for f32 {
    fn kernel(kernels: &Module) -> warpsmith::Result<VecAdd<Self>> {
        kernels.get(gpu_kernels::vec_add)
    }
}

impl Addend for f64 {
    fn kernel(kernels: &Module) -> warpsmith::Result<VecAdd<Self>> {
        kernels.get(gpu_kernels::vec_add_f64)
    }
}

fn parse_block(text: &str) -> Result<[u32; 3]> {
    let extents =
        text.split(',').map(|extent| extent.trim().parse()).collect::<Result<Vec<_>, _>>()?;
    ensure!(extents.len() <= 3, "a block has at most three dimensions");
    Ok([0, 1, 2].map(|axis| extents.get(axis).copied().unwrap_or(1)))
}

pub(crate) fn run(gpu: &Gpu, Args { files, len, block }: Args) -> Result<()> {
    let Some(files) = files else { return check(gpu, len, block) };
    let (a, b) = files.open()?;
    ensure!(
        a.shape == b.shape,
        "the shapes must be equal, but {} is {} and {} is {}",
        a.path.display(),
        a.shape,
        b.path.display(),
        b.shape
    );
    if a.is_f64 || b.is_f64 {
        files.write(&add_arrays(gpu, a.into_f64()?, b.into_f64()?, block)?)
    } else {
        files.write(&add_arrays(gpu, a.into_f32()?, b.into_f32()?, block)?)
    }
}

fn check(gpu: &Gpu, len: usize, block: [u32; 3]) -> Result<()> {
    // These come first, so that a length past the device's memory is refused before any work.
    let zeros = || gpu.device.zeros(len);
    let (mut device_a, mut device_b, mut c) = (zeros()?, zeros()?, zeros()?);
    let (a, b) = (sample(len, 1)?, sample(len, 2)?);
    device_a.copy_from_host(&a)?;
    device_b.copy_from_host(&b)?;
    add(gpu, &device_a, &device_b, &mut c, block)?;
    verdict("vec-add", difference(&c.to_vec()?, zip(a, b).map(|(a, b)| a + b)))
}

fn add_arrays<T: Addend>(gpu: &Gpu, a: Array<T>, b: Array<T>, block: [u32; 3]) -> Result<Array<T>> {
    // Any order will do that both have, and the sum then has it too, as in NumPy.
    let (mut a, b) =
        if a.order == b.order { (a, b) } else { (a.into_c_order()?, b.into_c_order()?) };
    let (device_a, device_b) = (gpu.device.upload(&a.data)?, gpu.device.upload(&b.data)?);
    let mut c = gpu.device.zeros(a.data.len())?;
    add(gpu, &device_a, &device_b, &mut c, block)?;
    c.copy_to_host(&mut a.data)?;
    Ok(a)
}

fn add<T: Addend>(
    gpu: &Gpu,
    a: &Buffer<T>,
    b: &Buffer<T>,
    c: &mut Buffer<T>,
    block: [u32; 3],
) -> Result<()> {
    let (len, [x, y, z]) = (c.len(), block);
    let kernel = T::kernel(gpu.kernels()?)?;
    let launch = match block {
        [_, 1, 1] => kernel.cover(len),
        _ => kernel.grid((gpu.device.info().multiprocessors, 2, 2)),
    };
    let time = gpu.time(|| launch.block(block).launch(a, b, c))?;
    say!("Added {len} elements with blocks of {x} x {y} x {z} threads in {time:.2?}")
}
