//! Kernels that pass once over their vectors.

use anyhow::Result;
use warpsmith::RawArg as Arg;

use super::{count, int, uniform};
use crate::contest::{Contest, Outcome, Start};
use crate::limits::Work;
use crate::rig::Rig;

pub(super) fn vec_add(rig: &Rig) -> Result<Option<Outcome>> {
    let n = rig.size(1 << 27, 1003);
    let host = [1, 2].map(|seed| uniform(n, [-1.0, 1.0], seed));
    let (a, b) = (rig.device.upload(&host[0])?, rig.device.upload(&host[1])?);
    let kernel = rig.examples.load()?.get(gpu_kernels::vec_add)?;
    Contest {
        size: count(n),
        work: Work::Bytes(12 * n),
        len: n,
        start: Start::Poison,
        expected: &|i| (host[0][i] + host[1][i]).into(),
        tolerance: 0.0,
        registers: kernel.usual_registers(),
        rust: &|c| kernel.cover(n).block(256).launch(&a, &b, c),
        symbol: "vec_add",
        twin: &|twin, c| {
            let len = int(n);
            let args = [Arg::input(&a), Arg::input(&b), Arg::output(c), Arg::value(&len)];
            // SAFETY: these are the twin's parameters, and each buffer has `n` elements.
            unsafe { twin.cover(n).block(256).launch(&args, 0) }
        },
    }
    .run(rig)
}

pub(super) fn saxpy(rig: &Rig) -> Result<Option<Outcome>> {
    let (n, a) = (rig.size(1_usize << 27, 1003), 0.75_f32);
    let [host_x, host_y] = [1, 2].map(|seed| uniform(n, [-1.0, 1.0], seed));
    let (x, threads) = (rig.device.upload(&host_x)?, n.div_ceil(4));
    let kernel = rig.kernels.load()?.get(bench_kernels::saxpy::saxpy)?;
    Contest {
        size: count(n),
        work: Work::Bytes(12 * n),
        len: n,
        start: Start::Values(&host_y),
        expected: &|i| a.mul_add(host_x[i], host_y[i]).into(),
        tolerance: 1e-6,
        registers: kernel.usual_registers(),
        rust: &|y| kernel.cover(threads).block(256).launch(a, &x, y),
        symbol: "saxpy",
        twin: &|twin, y| {
            let len = int(n);
            let args = [Arg::value(&a), Arg::input(&x), Arg::output(y), Arg::value(&len)];
            // SAFETY: these are the twin's parameters, and each buffer has `n` elements.
            unsafe { twin.cover(threads).block(256).launch(&args, 0) }
        },
    }
    .run(rig)
}

pub(super) fn spmv(rig: &Rig) -> Result<Option<Outcome>> {
    // Rows have from 0 to 128 entries, in a band beside the diagonal as those of a mesh do.
    const BAND: usize = 2048;
    let rows = rig.size(1_usize << 21, 75);
    let mut random = fastrand::Rng::with_seed(1);
    let (mut host_offsets, mut host_columns) = (vec![0_u32], Vec::new());
    for row in 0..rows {
        let (first, len) = (host_columns.len(), random.usize(..=128));
        host_columns.extend((0..len).map(|_| ((row + random.usize(..BAND)) % rows) as u32));
        host_columns[first..].sort_unstable();
        host_offsets.push(host_columns.len() as u32);
    }
    let entries = host_columns.len();
    let (host_values, host_x) = (uniform(entries, [-1.0, 1.0], 2), uniform(rows, [-1.0, 1.0], 3));
    let (offsets, columns) = (rig.device.upload(&host_offsets)?, rig.device.upload(&host_columns)?);
    let (values, x) = (rig.device.upload(&host_values)?, rig.device.upload(&host_x)?);
    let term = |i: usize| f64::from(host_values[i]) * f64::from(host_x[host_columns[i] as usize]);
    let kernel = rig.kernels.load()?.get(bench_kernels::spmv::spmv)?;
    Contest {
        size: format!("{} rows of about 64", count(rows)),
        work: Work::Bytes(8 * entries + 12 * rows),
        len: rows,
        start: Start::Poison,
        expected: &|row| (host_offsets[row]..host_offsets[row + 1]).map(|i| term(i as usize)).sum(),
        tolerance: 1e-5,
        registers: kernel.usual_registers(),
        rust: &|y| kernel.cover(32 * rows).launch(&offsets, &columns, &values, &x, y),
        symbol: "spmv",
        twin: &|twin, y| {
            let len = int(rows);
            let [offsets, columns] = [&offsets, &columns].map(Arg::input);
            let [values, x] = [&values, &x].map(Arg::input);
            let args = [offsets, columns, values, x, Arg::output(y), Arg::value(&len)];
            // SAFETY: these are the twin's parameters, and every offset and column is in bounds.
            unsafe { twin.cover(32 * rows).block(256).launch(&args, 0) }
        },
    }
    .run(rig)
}
