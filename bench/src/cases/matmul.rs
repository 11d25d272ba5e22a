//! Matrix products.

use anyhow::Result;
use bench_kernels::matmul_registers::{HEIGHT, WIDTH};
use warpsmith::{Buffer, RawArg as Arg};

use super::{int, uniform};
use crate::contest::{Contest, Outcome, Start};
use crate::limits::Work;
use crate::rig::Rig;

/// What differs between the products.
struct Product<'a> {
    /// `c` is m × n, and each of its elements is a sum of k terms.
    shape: [usize; 3],
    grid: (usize, usize),
    block: (usize, usize),
    registers: Option<u32>,
    rust: &'a Multiply<'a>,
    symbol: &'a str,
}

type Multiply<'a> =
    dyn Fn(&Buffer<f32>, &Buffer<f32>, &mut Buffer<f32>) -> warpsmith::Result<()> + 'a;

impl Product<'_> {
    fn run(self, rig: &Rig) -> Result<Option<Outcome>> {
        let [m, k, n] = self.shape;
        let (left, right) = (uniform(m * k, [-1.0, 1.0], 1), uniform(k * n, [-1.0, 1.0], 2));
        let (a, b) = (rig.device.upload(&left)?, rig.device.upload(&right)?);
        let term = |at, i| f64::from(left[at / n * k + i]) * f64::from(right[i * n + at % n]);
        Contest {
            size: format!("{m} × {k} × {n}"),
            work: Work::Flops(2 * m * k * n),
            len: m * n,
            start: Start::Poison,
            expected: &|at| (0..k).map(|i| term(at, i)).sum(),
            tolerance: 1e-3,
            registers: self.registers,
            rust: &|c| (self.rust)(&a, &b, c),
            symbol: self.symbol,
            twin: &|twin, c| {
                let sizes = self.shape.map(int);
                let [m, k, n] = sizes.each_ref().map(Arg::value);
                let args = [Arg::input(&a), Arg::input(&b), Arg::output(c), m, k, n];
                // SAFETY: every product's twin has these parameters, and the sizes are true.
                unsafe { twin.grid(self.grid).block(self.block).launch(&args, 0) }
            },
        }
        .run(rig)
    }
}

pub(super) fn matmul_tiled(rig: &Rig) -> Result<Option<Outcome>> {
    let shape @ [m, k, n] = rig.size([4096_usize; 3], [35, 21, 50]);
    let tile = gpu_kernels::MATMUL_TILE;
    let grid = (n.div_ceil(tile), m.div_ceil(tile));
    let kernel = rig.examples.load()?.get(gpu_kernels::matmul::<f32>)?;
    Product {
        shape,
        grid,
        block: (tile, tile),
        registers: kernel.usual_registers(),
        rust: &|a, b, c| {
            kernel.grid(grid).launch(a.view([m, k])?, b.view([k, n])?, c.view_mut([m, n])?)
        },
        symbol: "matmul",
    }
    .run(rig)
}

pub(super) fn matmul_naive(rig: &Rig) -> Result<Option<Outcome>> {
    let shape @ [m, k, n] = rig.size([4096_usize; 3], [35, 21, 50]);
    let grid = (n.div_ceil(32), m.div_ceil(8));
    let kernel = rig.kernels.load()?.get(bench_kernels::matmul_naive::matmul_naive)?;
    Product {
        shape,
        grid,
        block: (32, 8),
        registers: kernel.usual_registers(),
        rust: &|a, b, c| kernel.grid(grid).launch(a, b, k, c.view_mut([m, n])?),
        symbol: "matmul_naive",
    }
    .run(rig)
}

pub(super) fn matmul_registers(rig: &Rig) -> Result<Option<Outcome>> {
    let shape @ [m, k, n] = rig.size([4096_usize; 3], [67, 21, 133]);
    let grid = (n.div_ceil(WIDTH), m.div_ceil(HEIGHT));
    let kernel = rig.kernels.load()?.get(bench_kernels::matmul_registers::matmul_registers)?;
    Product {
        shape,
        grid,
        block: (32, 8),
        registers: kernel.usual_registers(),
        rust: &|a, b, c| {
            kernel.grid(grid).launch(a.view([m, k])?, b.view([k, n])?, c.view_mut([m, n])?)
        },
        symbol: "matmul_registers",
    }
    .run(rig)
}
