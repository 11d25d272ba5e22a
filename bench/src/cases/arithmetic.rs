//! Kernels that arithmetic bounds, and not memory.

use anyhow::Result;
use bench_kernels::nbody::{BLOCK, SOFTENING};
use sha2::{Digest, Sha256};
use warpsmith::RawArg as Arg;

use super::{count, int, uniform, words};
use crate::check::samples;
use crate::contest::{Contest, Outcome, Start};
use crate::limits::Work;
use crate::rig::Rig;

pub(super) fn nbody(rig: &Rig) -> Result<Option<Outcome>> {
    let n = rig.size(1 << 17, BLOCK + 43);
    let mut host = uniform(4 * n, [0.0, 1.0], 1);
    host.iter_mut().skip(3).step_by(4).for_each(|mass| *mass /= n as f32);
    let bodies = rig.device.upload(&host)?;
    let (host, _) = host.as_chunks::<4>();
    let pull = |own: &[f32; 4], other: &[f32; 4], axis: usize| {
        let offset = [0, 1, 2].map(|axis| other[axis] - own[axis]);
        let square = SOFTENING + offset.iter().map(|d| d * d).sum::<f32>();
        f64::from(offset[axis] * other[3] / (square * square.sqrt()))
    };
    let kernel = rig.kernels.load()?.get(bench_kernels::nbody::nbody)?;
    Contest {
        size: format!("{} bodies", count(n)),
        // Three subtractions, six multiply-adds, three products and a root for each pair.
        work: Work::Flops(19 * n * n),
        len: 4 * n,
        start: Start::Poison,
        expected: &|at| match at % 4 {
            3 => 0.0,
            axis => host.iter().map(|other| pull(&host[at / 4], other, axis)).sum(),
        },
        tolerance: 1e-4,
        registers: kernel.usual_registers(),
        rust: &|out| kernel.cover(n).launch(&bodies, out),
        symbol: "nbody",
        twin: &|twin, out| {
            let len = int(n);
            let args = [Arg::input(&bodies), Arg::output::<f32>(out), Arg::value(&len)];
            // SAFETY: these are the twin's parameters, and each buffer has `n` times four floats.
            unsafe { twin.cover(n).block(BLOCK).launch(&args, 0) }
        },
    }
    .run(rig)
}

pub(super) fn mandelbrot(rig: &Rig) -> Result<Option<Outcome>> {
    let ([rows, columns], limit) = rig.size(([4096_usize, 4096], 1024_u32), ([37, 45], 50));
    let (left, top, pixel) = (-2.0_f32, -1.25_f32, 2.5 / columns as f32);
    let steps = |at: usize| {
        let cx = ((at % columns) as f32).mul_add(pixel, left);
        let cy = ((at / columns) as f32).mul_add(pixel, top);
        let next = |&(x, y): &(f32, f32)| Some((x.mul_add(x, cx - y * y), (x + x).mul_add(y, cy)));
        let orbit = std::iter::successors(Some((0.0, 0.0)), next).take(limit as usize);
        orbit.take_while(|&(x, y)| x.mul_add(x, y * y) <= 4.0).count()
    };
    let sample = samples(rows * columns);
    let all_steps =
        sample.iter().copied().map(steps).sum::<usize>() * rows * columns / sample.len();
    let kernel = rig.kernels.load()?.get(bench_kernels::mandelbrot::mandelbrot)?;
    Contest {
        size: format!("{rows} × {columns}, {limit} steps"),
        // Three multiply-adds, two sums and a product for each step.
        work: Work::Flops(9 * all_steps),
        len: rows * columns,
        start: Start::Poison,
        expected: &|at| steps(at) as f64,
        tolerance: 0.0,
        registers: kernel.usual_registers(),
        rust: &|out| {
            let out = out.view_mut([rows, columns])?;
            kernel.cover((columns, rows)).launch(left, top, pixel, limit, out)
        },
        symbol: "mandelbrot",
        twin: &|twin, out| {
            let sizes = [rows, columns].map(int);
            let [r, c] = sizes.each_ref().map(Arg::value);
            let [left, top, pixel] = [&left, &top, &pixel].map(Arg::value);
            let args = [left, top, pixel, Arg::value(&limit), Arg::output::<u32>(out), r, c];
            // SAFETY: these are the twin's parameters, and the shape is true.
            unsafe { twin.cover((columns, rows)).block((16, 16)).launch(&args, 0) }
        },
    }
    .run(rig)
}

pub(super) fn sha256(rig: &Rig) -> Result<Option<Outcome>> {
    let n = rig.size(1 << 23, 70);
    let host = words(16 * n, 1);
    let messages = rig.device.upload(&host)?;
    let kernel = rig.kernels.load()?.get(bench_kernels::sha256::sha256)?;
    Contest {
        size: format!("{} × 64 bytes", count(n)),
        // With three-input sums and logic, a round takes 14 and a word of the schedule 10. The
        // second block's schedule is constant.
        work: Work::Instructions((2 * 64 * 14 + 48 * 10) * n),
        len: 8 * n,
        start: Start::Poison,
        expected: &|at| {
            let digest = Sha256::digest(bytemuck::cast_slice::<_, u8>(&host[at / 8 * 16..][..16]));
            u32::from_le_bytes(digest.as_chunks().0[at % 8]).into()
        },
        tolerance: 0.0,
        registers: kernel.usual_registers(),
        rust: &|digests| kernel.cover(n).launch(&messages, digests),
        symbol: "sha256",
        twin: &|twin, digests| {
            let len = int(n);
            let args = [Arg::input(&messages), Arg::output::<u32>(digests), Arg::value(&len)];
            // SAFETY: these are the twin's parameters, and there are `n` messages and digests.
            unsafe { twin.cover(n).block(256).launch(&args, 0) }
        },
    }
    .run(rig)
}
