//! Parallel iterators on the emulator, against the same source on rayon. See `docs/parallel-iterators.md`.

use std::io::{self, Write};

use anyhow::{Result, ensure};
use bench_chains::cpu::{ROWS, data};
use warpsmith::{Checks, Device};

use crate::report::cell;
use crate::timing::{Pair, Side, schedule};

pub(crate) const NAME: &str = "rayon";
const LEN: usize = 1 << 23;

pub(crate) fn run(rounds: usize) -> Result<()> {
    let (device, mut out) = (Device::emulator(Checks::NONE)?, io::stdout());
    writeln!(
        out,
        "| On 2^{} elements | Ours, ms | rayon, ms | Ours / rayon |\n|---|--:|--:|--:|",
        LEN.ilog2()
    )?;
    for row in ROWS {
        let mut runs = Vec::new();
        // A round has one turn of each side, on new data.
        for round in Vec::from_iter(schedule(rounds)).chunks(2) {
            let ((mut ours, mut theirs), mut results) = (data(&device, LEN)?, Vec::new());
            for &turn in round {
                let (time, result) = if turn.side == Side::Rust {
                    (row.ours)(&mut ours)?
                } else {
                    (row.theirs)(&mut theirs)
                };
                runs.push((turn, time));
                results.push(result);
            }
            ensure!(
                (results[0] - results[1]).abs() <= 1e-9 * results[0].abs(),
                "{}: the sides differ",
                row.name
            );
        }
        let times = Pair::of(&runs);
        let [ours, theirs] = [times.rust, times.cuda].map(|time| cell(time.median * 1e3, time));
        writeln!(out, "| {} | {ours} | {theirs} | {:.2} |", row.name, times.ratio())?;
    }
    Ok(())
}
