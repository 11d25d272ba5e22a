//! Transposition against a copy of as many bytes.

use anyhow::Result;

use super::{Arena, Row, Work};
use crate::check::{compare, samples};
use crate::timing::Side;

pub(super) fn rows(arena: &Arena) -> Result<Vec<Row>> {
    Ok(vec![row(arena, 16384)?, row(arena, 16383)?])
}

fn row(arena: &Arena, n: usize) -> Result<Row> {
    let stream = arena.stream();
    let input = arena.random(n * n, 1, fastrand::Rng::f32)?;
    let (mut output, mut copy) = (arena.filled(n * n, f32::NAN)?, arena.device.zeros(n * n)?);
    let times = arena.race(|side| match side {
        Side::Rust => {
            Ok(arena.ops.transpose(stream, input.buffer.view([n, n])?, output.view_mut([n, n])?)?)
        }
        Side::Cuda => Ok(stream.copy(&input.buffer, &mut copy)?),
    })?;
    let expected = samples(n * n).into_iter().map(|at| (at, input.at(at % n * n + at / n).into()));
    compare(&output.to_vec()?, expected, 0.0)?;
    Ok(Row {
        operation: "Transpose, f32",
        size: format!("{n}²"),
        peer: "A device-to-device copy".into(),
        work: Work::Bytes(8 * n * n),
        times,
    })
}
