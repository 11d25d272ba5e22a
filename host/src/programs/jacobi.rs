//! `host jacobi`: a 3-D stencil with ghost cells, repeated until it converges.

use std::mem;
use std::time::Instant;

use anyhow::{Result, ensure};

use crate::array::collect;
use crate::gpu::Gpu;
use crate::options::within;
use crate::report::{difference, say, verdict};

/// Reading the change makes the host wait for the device, so it is not read after every sweep.
const SWEEPS_PER_TEST: u32 = 10;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Cells along each side of the cube's interior, up to 512.
    #[arg(long, value_name = "N", default_value_t = 6, value_parser = within(1..=512_usize))]
    size: usize,
    /// Stop once a sweep changes no cell by more than this.
    #[arg(long, value_name = "T", default_value_t = 1e-5, value_parser = within(1e-14..=1.0_f64))]
    tolerance: f64,
    /// Fail after this many sweeps.
    #[arg(long, value_name = "N", default_value_t = 1_000_000, value_parser = within(1..=u32::MAX))]
    max_sweeps: u32,
}

pub(crate) fn run(gpu: &Gpu, Args { size, tolerance, max_sweeps }: Args) -> Result<()> {
    let cube = Cube { side: size + 2 };
    let start = collect(cube.len(), |i| if cube.is_ghost(i) { cube.solution(i) } else { 0.0 })?;
    let (mut old, mut new) = (gpu.device.upload(&start)?, gpu.device.upload(&start)?);
    let mut changes = gpu.device.zeros(1)?;
    drop(start);

    let kernel = gpu.kernels()?.get(gpu_kernels::jacobi)?;
    let shape = [cube.side; 3];
    let (clock, mut sweeps, mut change) = (Instant::now(), 0, f64::INFINITY);
    while change > tolerance {
        ensure!(
            sweeps < max_sweeps,
            "no convergence: sweep {sweeps} changed a cell by {change:.1e}; raise --max-sweeps or --tolerance"
        );
        for _ in 0..SWEEPS_PER_TEST.min(max_sweeps - sweeps) {
            mem::swap(&mut old, &mut new);
            gpu.device.default_stream().zero(&mut changes)?;
            let interior = new.view_mut(shape)?.window(shape.map(|side| 1..side - 1))?;
            kernel.cover([size; 3]).launch(old.view(shape)?, interior, &mut changes)?;
            sweeps += 1;
        }
        change = changes.to_vec()?[0];
    }

    say!("Solved {size} x {size} x {size} cells in {sweeps} sweeps and {:.2?}", clock.elapsed())?;
    verdict("jacobi", cube.fault(&old.to_vec()?, &new.to_vec()?, change))
}

/// The grid, with its ghost cells.
struct Cube {
    side: usize,
}

impl Cube {
    fn len(&self) -> usize {
        self.side.pow(3)
    }

    fn coordinates(&self, i: usize) -> [usize; 3] {
        [i / self.side / self.side, i / self.side % self.side, i % self.side]
    }

    fn is_ghost(&self, i: usize) -> bool {
        self.coordinates(i).iter().any(|&at| at == 0 || at == self.side - 1)
    }

    /// A function that is exactly the mean of its six neighbours, and differs along each axis.
    fn solution(&self, i: usize) -> f64 {
        let [z, y, x] = self.coordinates(i).map(|at| at as f64 / (self.side - 1) as f64);
        x * x - y * y + x * y * z + z
    }

    /// Repeats the last sweep, which must agree bit for bit, then compares with the solution.
    fn fault(&self, old: &[f64], new: &[f64], change: f64) -> Option<String> {
        let swept = (0..self.len()).map(|i| {
            let pair = |stride: usize| old[i - stride] + old[i + stride];
            let mean = || (pair(1) + pair(self.side) + pair(self.side * self.side)) / 6.0;
            if self.is_ghost(i) { self.solution(i) } else { mean() }
        });
        let distance_to = |other: &dyn Fn(usize) -> f64| {
            (0..self.len()).map(|i| (new[i] - other(i)).abs()).fold(0.0, f64::max)
        };
        let (expected, error) = (distance_to(&|i| old[i]), distance_to(&|i| self.solution(i)));
        // By the maximum principle the error is at most 3/4 side² times a sweep's change.
        let bound = (change + 4.0 * f64::EPSILON) * (self.side * self.side) as f64;
        difference(new, swept)
            .or_else(|| {
                (change != expected).then(|| format!("the change is {change}, not {expected}"))
            })
            .or_else(|| (error > bound).then(|| format!("a cell is {error} from the solution")))
    }
}
