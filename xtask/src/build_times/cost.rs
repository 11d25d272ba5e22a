//! What a command costs, with all the processes that it starts.

use std::fmt;
use std::io::{Read, Seek};
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, bail};
use wait4::Wait4;

#[derive(Clone, Copy)]
pub(super) struct Cost {
    pub(super) seconds: f64,
    /// User and system time, which other work on the machine disturbs less.
    pub(super) cpu_seconds: f64,
    /// The peak resident memory of the largest process.
    pub(super) megabytes: f64,
}

impl Cost {
    /// Runs `command`, and shows its output only if it fails.
    pub(super) fn of(command: &mut Command) -> Result<Self> {
        let program = command.get_program().display().to_string();
        let mut log = tempfile::tempfile()?;
        command.stdout(log.try_clone()?).stderr(log.try_clone()?);
        let start = Instant::now();
        let end = command.spawn().with_context(|| format!("cannot run {program}"))?.wait4()?;
        let seconds = start.elapsed().as_secs_f64();
        if !end.status.success() {
            let mut output = Vec::new();
            log.rewind().and_then(|()| log.read_to_end(&mut output))?;
            bail!("{program} failed:\n{}", String::from_utf8_lossy(&output));
        }
        let cpu_seconds = (end.rusage.utime + end.rusage.stime).as_secs_f64();
        Ok(Self { seconds, cpu_seconds, megabytes: end.rusage.maxrss as f64 / 1e6 })
    }

    /// The median of each figure. There must be a run.
    pub(super) fn median(runs: impl Iterator<Item = Self> + Clone) -> Self {
        let median = |figure: fn(Self) -> f64| {
            let mut values: Vec<_> = runs.clone().map(figure).collect();
            values.sort_by(f64::total_cmp);
            values[values.len() / 2]
        };
        Self {
            seconds: median(|run| run.seconds),
            cpu_seconds: median(|run| run.cpu_seconds),
            megabytes: median(|run| run.megabytes),
        }
    }
}

/// Three cells of a Markdown table.
impl fmt::Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.2} | {:.2} | {:.0}", self.seconds, self.cpu_seconds, self.megabytes)
    }
}
