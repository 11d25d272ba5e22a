//! Kernels that make one 2-D array from another.

use anyhow::Result;
use bench_kernels::blur::WEIGHTS;
use bench_kernels::transpose::TILE;
use warpsmith::{RawArg as Arg, Sampler};

use super::{int, uniform};
use crate::contest::{Contest, Outcome, Start};
use crate::limits::Work;
use crate::rig::Rig;

fn shape(rig: &Rig) -> [usize; 2] {
    rig.size([8192, 16384], [45, 70])
}

pub(super) fn transpose(rig: &Rig) -> Result<Option<Outcome>> {
    let [rows, columns] = shape(rig);
    let host = uniform(rows * columns, [-1.0, 1.0], 1);
    let input = rig.device.upload(&host)?;
    let grid = (rows.div_ceil(TILE), columns.div_ceil(TILE));
    let kernel = rig.kernels.load()?.get(bench_kernels::transpose::transpose)?;
    Contest {
        size: format!("{rows} × {columns}"),
        work: Work::Bytes(8 * rows * columns),
        len: rows * columns,
        start: Start::Poison,
        expected: &|at| host[at % rows * columns + at / rows].into(),
        tolerance: 0.0,
        registers: kernel.usual_registers(),
        rust: &|out| {
            kernel.grid(grid).launch(input.view([rows, columns])?, out.view_mut([columns, rows])?)
        },
        symbol: "transpose",
        twin: &|twin, out| {
            let [r, c] = [rows, columns].map(int);
            let args = [Arg::input(&input), Arg::output(out), Arg::value(&r), Arg::value(&c)];
            // SAFETY: these are the twin's parameters, and the shape is true.
            unsafe { twin.grid(grid).block((TILE, 8)).launch(&args, 0) }
        },
    }
    .run(rig)
}

pub(super) fn stencil(rig: &Rig) -> Result<Option<Outcome>> {
    let ([rows, columns], rate) = (shape(rig), 0.2_f32);
    let pitch = columns + 2;
    let host = uniform((rows + 2) * pitch, [-1.0, 1.0], 1);
    let old = rig.device.upload(&host)?;
    let kernel = rig.kernels.load()?.get(bench_kernels::stencil::stencil)?;
    Contest {
        size: format!("{rows} × {columns}"),
        work: Work::Bytes(8 * rows * columns),
        len: rows * columns,
        start: Start::Poison,
        expected: &|at| {
            let at = (at / columns + 1) * pitch + at % columns + 1;
            let around = host[at - pitch] + host[at - 1] + host[at + 1] + host[at + pitch];
            (host[at] + rate * (around - 4.0 * host[at])).into()
        },
        tolerance: 1e-6,
        registers: kernel.usual_registers(),
        rust: &|new| {
            let (old, new) = (old.view([rows + 2, pitch])?, new.view_mut([rows, columns])?);
            kernel.cover((columns, rows)).launch(old, rate, new)
        },
        symbol: "stencil",
        twin: &|twin, new| {
            let sizes = [rows, columns].map(int);
            let [r, c] = sizes.each_ref().map(Arg::value);
            let args = [Arg::input(&old), Arg::value(&rate), Arg::output(new), r, c];
            // SAFETY: these are the twin's parameters, and `old` has its border.
            unsafe { twin.cover((columns, rows)).block((32, 8)).launch(&args, 0) }
        },
    }
    .run(rig)
}

pub(super) fn blur(rig: &Rig) -> Result<Option<Outcome>> {
    let [rows, columns] = shape(rig);
    let host = uniform(rows * columns, [0.0, 1.0], 1);
    let image = rig.device.texture(&host, [columns, rows], Sampler::default())?;
    let clamp = |at: usize, len: usize| at.saturating_sub(2).min(len - 1);
    let texel = |y, x| host[clamp(y, rows) * columns + clamp(x, columns)];
    let kernel = rig.kernels.load()?.get(bench_kernels::blur::blur)?;
    Contest {
        size: format!("{rows} × {columns}"),
        work: Work::Bytes(8 * rows * columns),
        len: rows * columns,
        start: Start::Poison,
        expected: &|at| {
            let (y, x) = (at / columns, at % columns);
            let term = |dy, dx| WEIGHTS[dy] * WEIGHTS[dx] * texel(y + dy, x + dx);
            (0..25).map(|tap| f64::from(term(tap / 5, tap % 5))).sum()
        },
        tolerance: 1e-5,
        registers: kernel.usual_registers(),
        rust: &|out| kernel.cover((columns, rows)).launch(&image, out.view_mut([rows, columns])?),
        symbol: "blur",
        twin: &|twin, out| {
            let [r, c] = [rows, columns].map(int);
            let args = [Arg::texture(&image), Arg::output(out), Arg::value(&r), Arg::value(&c)];
            // SAFETY: these are the twin's parameters, and the shape is true.
            unsafe { twin.cover((columns, rows)).block((16, 16)).launch(&args, 0) }
        },
    }
    .run(rig)
}
