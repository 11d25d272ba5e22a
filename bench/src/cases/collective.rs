//! Kernels in which a block's threads combine their values.

use anyhow::Result;
use bench_kernels::scan::RUN;
use warpsmith::RawArg as Arg;

use super::{count, int, uniform, words};
use crate::contest::{Contest, Outcome, Start};
use crate::limits::Work;
use crate::rig::Rig;

pub(super) fn reduce(rig: &Rig) -> Result<Option<Outcome>> {
    let (n, blocks) = (rig.size(1 << 28, 5003), rig.full_grid());
    let host = uniform(n, [0.0, 1.0], 1);
    let values = rig.device.upload(&host)?;
    let kernel = rig.kernels.load()?.get(bench_kernels::reduce::reduce)?;
    Contest {
        size: count(n),
        work: Work::Bytes(4 * n),
        len: 1,
        start: Start::Values(&[0.0]),
        expected: &|_| host.iter().copied().map(f64::from).sum(),
        tolerance: 1e-5,
        registers: kernel.usual_registers(),
        rust: &|total| kernel.grid(blocks).launch(&values, total),
        symbol: "reduce",
        twin: &|twin, total| {
            let len = int(n);
            let args = [Arg::input(&values), Arg::output::<f32>(total), Arg::value(&len)];
            // SAFETY: these are the twin's parameters, and there are `n` values.
            unsafe { twin.grid(blocks).block(256).launch(&args, 0) }
        },
    }
    .run(rig)
}

pub(super) fn scan(rig: &Rig) -> Result<Option<Outcome>> {
    let n = rig.size(1 << 27, 2 * RUN + 140);
    let host = words(n, 1);
    let values = rig.device.upload(&host)?;
    let kernel = rig.kernels.load()?.get(bench_kernels::scan::scan)?;
    Contest {
        size: format!("{} in runs of {RUN}", count(n)),
        work: Work::Bytes(8 * n),
        len: n,
        start: Start::Poison,
        expected: &|i| host[i / RUN * RUN..=i].iter().copied().fold(0, u32::wrapping_add).into(),
        tolerance: 0.0,
        registers: kernel.usual_registers(),
        rust: &|sums| kernel.cover(n / 4).launch(&values, sums),
        symbol: "scan",
        twin: &|twin, sums| {
            let chunks = int(n / 4);
            let args = [Arg::input(&values), Arg::output(sums), Arg::value(&chunks)];
            // SAFETY: these are the twin's parameters, and each buffer has `n` elements.
            unsafe { twin.cover(n / 4).block(RUN / 4).launch(&args, 0) }
        },
    }
    .run(rig)
}

pub(super) fn histogram(rig: &Rig) -> Result<Option<Outcome>> {
    let (n, blocks) = (rig.size(1 << 30, 20_003), rig.full_grid());
    let mut host = vec![0_u8; n];
    fastrand::Rng::with_seed(1).fill(&mut host);
    let mut expected = [0_u32; 256];
    host.iter().for_each(|&byte| expected[usize::from(byte)] += 1);
    let bytes = rig.device.upload(&host)?;
    let kernel = rig.kernels.load()?.get(bench_kernels::histogram::histogram)?;
    Contest {
        size: format!("{} bytes", count(n)),
        work: Work::Bytes(n),
        len: 256,
        start: Start::Values(&[0_u32; 256]),
        expected: &|bin| expected[bin].into(),
        tolerance: 0.0,
        registers: kernel.usual_registers(),
        rust: &|counts| kernel.grid(blocks).launch(&bytes, counts),
        symbol: "histogram",
        twin: &|twin, counts| {
            let len = int(n);
            let args = [Arg::input(&bytes), Arg::output(counts), Arg::value(&len)];
            // SAFETY: these are the twin's parameters, and there are `n` bytes and 256 counts.
            unsafe { twin.grid(blocks).block(256).launch(&args, 0) }
        },
    }
    .run(rig)
}
