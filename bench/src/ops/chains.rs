//! Parallel iterators against CUB and Thrust.

use anyhow::{Context, Result, ensure};
use bench_chains::{fraction, gpu};
use warpsmith::Buffer;

use super::collective::{LEN, race, row};
use super::cub::Cub;
use super::{Arena, Row};
use crate::check::{compare, samples};

pub(super) fn rows(arena: &Arena) -> Result<Vec<Row>> {
    let [thrust, transform, reduce, select, scan] =
        Cub::compile_all(["THRUST_TRANSFORM", "TRANSFORM", "TRANSFORM_REDUCE", "SELECT", "SCAN"]);
    let (input, reduce) = (gpu::random_floats(&arena.device, LEN)?, reduce?);
    Ok(vec![
        map_and_zip(arena, &thrust?).context("map and zip")?,
        map_and_zip(arena, &transform?).context("map and zip")?,
        total(arena, &reduce, &input, "Map, then `sum`", gpu::map_then_sum).context("sum")?,
        total(arena, &reduce, &input, "Map, then `reduce`", gpu::map_then_reduce)
            .context("reduce")?,
        filter(arena, &select?, &input).context("filter")?,
        running_sum(arena, &scan?).context("scan")?,
    ])
}

fn map_and_zip(arena: &Arena, cub: &Cub) -> Result<Row> {
    let both = gpu::random_floats(&arena.device, 2 * LEN)?;
    let (x, y) = (both.slice(..LEN)?, both.slice(LEN..)?);
    let (mut ours, mut theirs) = (arena.filled(LEN, f32::NAN)?, arena.filled(LEN, f32::NAN)?);
    let run = || Ok(gpu::map_and_zip(arena.stream(), x, y, &mut ours)?);
    // SAFETY: it makes an `f32` of each pair.
    let times = unsafe { race(arena, (cub, &both, &mut theirs), run) }?;
    let expected =
        samples(LEN).into_iter().map(|at| (at, (2.0 * fraction(at) + fraction(LEN + at)).into()));
    let ours = ours.to_vec()?;
    compare(&ours, expected, 0.0).context("Rust differs from the CPU")?;
    ensure!(ours == theirs.to_vec()?, "{} differs from Rust", cub.name);
    Ok(row("Map and zip", cub, 12, times))
}

fn total(
    arena: &Arena,
    cub: &Cub,
    input: &Buffer<f32>,
    name: &'static str,
    chain: fn(&warpsmith::Stream, &Buffer<f32>, &mut Buffer<f32>) -> warpsmith::Result<()>,
) -> Result<Row> {
    let (mut ours, mut theirs) = (arena.filled(1, f32::NAN)?, arena.filled(1, f32::NAN)?);
    // SAFETY: it adds the squares of `f32`s into one.
    let times = unsafe {
        race(arena, (cub, input, &mut theirs), || Ok(chain(arena.stream(), input, &mut ours)?))
    }?;
    let expected = (0..LEN).map(|at| f64::from(fraction(at)).powi(2)).sum();
    compare(&ours.to_vec()?, [(0, expected)], 1e-6).context("Rust differs from the CPU")?;
    compare(&theirs.to_vec()?, [(0, expected)], 1e-6).context("CUB differs from the CPU")?;
    Ok(row(name, cub, 4, times))
}

fn filter(arena: &Arena, cub: &Cub, input: &Buffer<f32>) -> Result<Row> {
    let (mut ours, mut theirs) = (arena.filled(LEN, f32::NAN)?, arena.filled(LEN + 1, f32::NAN)?);
    let mut count = arena.filled(1, 0)?;
    let run = || Ok(gpu::filter(arena.stream(), input, &mut ours, &mut count)?);
    // SAFETY: it keeps some `f32`s, and writes their count behind the room for all.
    let times = unsafe { race(arena, (cub, input, &mut theirs), run) }?;
    let (expected, theirs) =
        (Vec::from_iter((0..LEN).map(fraction).filter(|&x| x < 0.5)), theirs.to_vec()?);
    ensure!(ours.to_vec()?[..count.to_vec()?[0]] == expected, "Rust differs from the CPU");
    ensure!(theirs[..theirs[LEN].to_bits() as usize] == expected, "CUB differs from the CPU");
    Ok(row("Filter that keeps half", cub, 6, times))
}

fn running_sum(arena: &Arena, cub: &Cub) -> Result<Row> {
    let input = gpu::random_words(&arena.device, LEN)?;
    let (mut ours, mut theirs) = (arena.filled(LEN, 1_u32)?, arena.filled(LEN, 2_u32)?);
    let run = || Ok(gpu::scan(arena.stream(), &input, &mut ours)?);
    // SAFETY: it scans `u32`s into as many.
    let times = unsafe { race(arena, (cub, &input, &mut theirs), run) }?;
    ensure!(ours.to_vec()? == theirs.to_vec()?, "CUB differs from Rust");
    Ok(row("`inclusive_scan`", cub, 8, times))
}
