//! The `f32` product against cuBLAS.

use anyhow::{Context, Result};

use super::cublas::Cublas;
use super::{Arena, Row, Work};
use crate::check::{compare, samples};
use crate::timing::Side;

pub(super) fn single(arena: &Arena) -> Result<Vec<Row>> {
    let cublas = Cublas::new(arena.stream())?;
    [4096, 4095, 1024, 256].into_iter().map(|n| row(arena, &cublas, n)).collect()
}

fn row(arena: &Arena, cublas: &Cublas, n: usize) -> Result<Row> {
    let draw = |random: &mut fastrand::Rng| random.f32() - 0.5;
    let (a, b) = (arena.random(n * n, 1, draw)?, arena.random(n * n, 2, draw)?);
    let run = |side, c: &mut warpsmith::Buffer<f32>| match side {
        Side::Rust => {
            let (a, b) = (a.buffer.view([n, n])?, b.buffer.view([n, n])?);
            Ok(arena.ops.matmul(arena.stream(), a, b, c.view_mut([n, n])?)?)
        }
        Side::Cuda => cublas.multiply([n; 3], (&a.buffer, &b.buffer), c),
    };

    let term = |at, i| f64::from(a.at(at / n * n + i)) * f64::from(b.at(i * n + at % n));
    let places = samples(n * n).into_iter().rev().take(512);
    let expected: Vec<_> = places.map(|at| (at, (0..n).map(|i| term(at, i)).sum())).collect();
    // TF32 would miss this tolerance.
    for side in [Side::Rust, Side::Cuda] {
        let mut c = arena.filled(n * n, f32::NAN)?;
        run(side, &mut c)?;
        compare(&c.to_vec()?, expected.iter().copied(), 1e-4)
            .with_context(|| format!("the {side:?} side differs from the CPU"))?;
    }

    let mut c = arena.device.zeros(n * n)?;
    Ok(Row {
        operation: "Matmul, f32",
        size: format!("{n}³"),
        work: Work::Flops(2 * n * n * n),
        times: arena.race(|side| run(side, &mut c))?,
        peer: cublas.name.clone(),
    })
}
