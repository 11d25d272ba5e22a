//! The `bf16` product against cuBLAS.

use anyhow::{Context, Result};
use warpsmith_device::bf16;

use super::cublas::Cublas;
use super::{Arena, Row, Work};
use crate::check::{Value, compare, samples};
use crate::timing::Side;

/// The `m`, `k` and `n` of each row.
const SHAPES: [[usize; 3]; 6] =
    [[4096; 3], [8192; 3], [1024; 3], [4000; 3], [256, 8192, 8192], [4095; 3]];

impl Value for bf16 {
    const POISON: Self = Self::NAN;
}

pub(super) fn rows(arena: &Arena) -> Result<Vec<Row>> {
    let cublas = Cublas::new(arena.stream())?;
    SHAPES.into_iter().map(|shape| row(arena, &cublas, shape)).collect()
}

fn row(arena: &Arena, cublas: &Cublas, [m, k, n]: [usize; 3]) -> Result<Row> {
    let draw = |random: &mut fastrand::Rng| bf16::from_f32(random.f32() - 0.5);
    let (a, b) = (arena.random(m * k, 1, draw)?, arena.random(k * n, 2, draw)?);
    let run = |side, c: &mut warpsmith::Buffer<bf16>| match side {
        Side::Rust => {
            let (a, b) = (a.buffer.view([m, k])?, b.buffer.view([k, n])?);
            Ok(arena.ops.matmul_bf16(arena.stream(), a, b, c.view_mut([m, n])?)?)
        }
        Side::Cuda => cublas.multiply([m, k, n], (&a.buffer, &b.buffer), c),
    };

    let term = |at, i| a.at(at / n * k + i).to_f64() * b.at(i * n + at % n).to_f64();
    let places = samples(m * n).into_iter().rev().take(256);
    let expected: Vec<_> = places.map(|at| (at, (0..k).map(|i| term(at, i)).sum())).collect();
    for side in [Side::Rust, Side::Cuda] {
        let mut c = arena.filled(m * n, bf16::POISON)?;
        run(side, &mut c)?;
        // One rounding to `bf16` is at most 2^-8.
        compare(&c.to_vec()?, expected.iter().copied(), 4.2e-3)
            .with_context(|| format!("at {m}×{k}×{n}, the {side:?} side differs from the CPU"))?;
    }

    let mut c = arena.device.zeros(m * n)?;
    Ok(Row {
        operation: "Matmul, bf16",
        size: if [m, k] == [n, n] { format!("{n}³") } else { format!("{m}×{k}×{n}") },
        work: Work::Flops(2 * m * k * n),
        times: arena.race(|side| run(side, &mut c))?,
        peer: cublas.name.clone(),
    })
}
