//! Softmax against PyTorch, which runs in a process of its own straight after ours.

use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::{Arena, Row, Work, python};
use crate::check::{compare, samples};
use crate::timing::{Pair, Side};

const ROWS: usize = 16384;

pub(super) fn rows(arena: &Arena) -> Result<Vec<Row>> {
    [1024, 16384, 128, 50257].into_iter().map(|columns| row(arena, columns)).collect()
}

fn row(arena: &Arena, columns: usize) -> Result<Row> {
    let (shape, len) = ([ROWS, columns], ROWS * columns);
    let input = arena.random(len, 1, |random| random.f32() * 16.0 - 8.0)?;
    let mut output = arena.filled(len, f32::NAN)?;
    let mut runs = arena.runs(|side| match side {
        Side::Rust => Ok(arena.ops.softmax(
            arena.stream(),
            input.buffer.view(shape)?,
            output.view_mut(shape)?,
        )?),
        Side::Cuda => Ok(()),
    })?;

    for row in samples(ROWS).into_iter().rev().take(32) {
        let range = row * columns..(row + 1) * columns;
        let powers: Vec<_> = range.clone().map(|at| f64::from(input.at(at)).exp()).collect();
        let (sum, results) = (powers.iter().sum::<f64>(), output.slice(range)?.to_vec()?);
        // As ratios, since `compare` would let any small number pass.
        let ratios: Vec<_> = results
            .iter()
            .zip(powers)
            .map(|(&ours, power)| f64::from(ours) * sum / power)
            .collect();
        compare(&ratios, (0..columns).map(|at| (at, 1.0)), 1e-5)
            .with_context(|| format!("row {row}, over the CPU's"))?;
    }

    let (version, times) = pytorch(arena.device.info().ordinal, [ROWS, columns, runs.len() / 2])?;
    for ((_, time), theirs) in
        runs.iter_mut().filter(|(turn, _)| turn.side == Side::Cuda).zip(times)
    {
        *time = theirs;
    }
    Ok(Row {
        operation: "Softmax, f32",
        size: format!("{ROWS} × {columns}"),
        peer: format!("PyTorch {version}"),
        work: Work::Bytes(8 * len),
        times: Pair::of(&runs),
    })
}

fn pytorch(gpu: usize, arguments @ [.., runs]: [usize; 3]) -> Result<(String, Vec<Duration>)> {
    let mut python = python();
    python.args(["-c", include_str!("../../peers/softmax.py"), &gpu.to_string()]);
    let output = python.args(arguments.map(|n| n.to_string())).output();
    let output = output.context("cannot run python3; name a Python that has PyTorch in PYTHON")?;
    ensure!(
        output.status.success(),
        "Python failed; if it lacks PyTorch, name another in PYTHON:\n{}",
        String::from_utf8_lossy(&output.stderr)
    );
    let text = String::from_utf8(output.stdout)?;
    let mut words = text.split_whitespace();
    let version = words.next().unwrap_or_default();
    let times = words.map(|word| Ok(Duration::try_from_secs_f64(word.parse()?)?));
    let times: Vec<_> =
        times.collect::<Result<_>>().with_context(|| format!("Python printed `{text}`"))?;
    ensure!(times.len() == runs, "Python printed `{text}`, and not {runs} times");
    Ok((version.into(), times))
}
