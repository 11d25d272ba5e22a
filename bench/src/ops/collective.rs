//! Reduce, scan and histogram against CUB.

use anyhow::{Context, Result, ensure};
use warpsmith::{Buffer, Pod};

use super::cub::Cub;
use super::{Arena, Row, Work};
use crate::check::{compare, samples};
use crate::timing::{Pair, Side};

pub(super) const LEN: usize = 1 << 28;

pub(super) fn rows(arena: &Arena) -> Result<Vec<Row>> {
    let [a, b, c] = Cub::compile_all(["REDUCE", "SCAN", "HISTOGRAM"]);
    Ok(vec![
        reduce(arena, a?).context("reduce")?,
        scan(arena, b?).context("scan")?,
        histogram(arena, c?).context("histogram")?,
    ])
}

pub(super) fn row(operation: &'static str, cub: &Cub, bytes_each: usize, times: Pair) -> Row {
    Row {
        operation,
        size: "2^28".into(),
        peer: cub.name.clone(),
        work: Work::Bytes(bytes_each * LEN),
        times,
    }
}

/// # Safety
/// As for [`Cub::bind`].
pub(super) unsafe fn race<T: Pod, U: Pod>(
    arena: &Arena,
    (cub, from, to): (&Cub, &Buffer<T>, &mut Buffer<U>),
    mut ours: impl FnMut() -> warpsmith_ops::Result<()>,
) -> Result<Pair> {
    // SAFETY: the caller's promise.
    let mut theirs = unsafe { cub.bind(arena, from, to) }?;
    arena.race(|side| if side == Side::Rust { Ok(ours()?) } else { theirs() })
}

fn reduce(arena: &Arena, cub: Cub) -> Result<Row> {
    let (input, mut sum) = (arena.random(LEN, 1, fastrand::Rng::f32)?, arena.ops.sum()?);
    let (mut ours, mut theirs) = (arena.filled(1, f32::NAN)?, arena.filled(1, f32::NAN)?);
    let run = || sum.run(arena.stream(), &input.buffer, &mut ours);
    // SAFETY: it adds `f32`s into one.
    let times = unsafe { race(arena, (&cub, &input.buffer, &mut theirs), run) }?;
    let expected = input.counted().map(|(value, count)| f64::from(value) * count as f64).sum();
    compare(&ours.to_vec()?, [(0, expected)], 1e-6).context("Rust differs from the CPU")?;
    compare(&theirs.to_vec()?, [(0, expected)], 1e-6).context("CUB differs from the CPU")?;
    Ok(row("Reduce, f32", &cub, 4, times))
}

fn scan(arena: &Arena, cub: Cub) -> Result<Row> {
    let (input, mut scan) =
        (arena.random(LEN, 1, |random| random.u32(..))?, arena.ops.prefix_sum()?);
    let (mut ours, mut theirs) = (arena.filled(LEN, 1_u32)?, arena.filled(LEN, 2_u32)?);
    let run = || scan.inclusive(arena.stream(), &input.buffer, &mut ours);
    // SAFETY: it scans `u32`s into as many.
    let times = unsafe { race(arena, (&cub, &input.buffer, &mut theirs), run) }?;

    let mut sums = input.period.clone();
    (1..sums.len()).for_each(|i| sums[i] = sums[i].wrapping_add(sums[i - 1]));
    let (ours, period) = (ours.to_vec()?, sums.len());
    let sum = |at: usize| {
        sums[period - 1].wrapping_mul((at / period) as u32).wrapping_add(sums[at % period])
    };
    let expected = samples(LEN).into_iter().map(|at| (at, sum(at).into()));
    compare(&ours, expected, 0.0).context("Rust differs from the CPU")?;
    ensure!(ours == theirs.to_vec()?, "CUB differs from Rust");
    Ok(row("Scan, u32", &cub, 8, times))
}

fn histogram(arena: &Arena, cub: Cub) -> Result<Row> {
    let input = arena.random(LEN, 1, |random| random.u8(..))?;
    let (mut ours, mut theirs) = (arena.filled(256, 1)?, arena.filled(256, 2_u32)?);
    let run = || arena.ops.histogram(arena.stream(), &input.buffer, &mut ours);
    // SAFETY: it counts bytes into 256 `u32`s.
    let times = unsafe { race(arena, (&cub, &input.buffer, &mut theirs), run) }?;
    let mut expected = [0; 256];
    input.counted().for_each(|(byte, count)| expected[usize::from(byte)] += count as u64);
    ensure!(ours.to_vec()? == expected, "Rust differs from the CPU");
    ensure!(theirs.to_vec()?.into_iter().map(u64::from).eq(expected), "CUB differs from the CPU");
    Ok(row("Histogram, u8", &cub, 1, times))
}
