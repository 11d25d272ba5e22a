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
    let kernel = rig.examples.get(gpu_kernels::vec_add)?;
    Contest {
        size: count(n),
        work: Work::Bytes(12 * n),
        len: n,
        start: Start::Poison,
        expected: &|i| (host[0][i] + host[1][i]).into(),
        tolerance: 0.0,
        registers: kernel.registers(),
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
