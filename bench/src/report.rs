//! The results, as Markdown tables and a chart.

use std::fmt;
use std::fs::{self, Permissions};
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use anyhow::{Context, Result};
use warpsmith::Device;

use crate::contest::Outcome;
use crate::corpus::first_result::{self, Waits};
use crate::limits::Limits;
use crate::overheads::Overhead;
use crate::timing::Summary;
use crate::{chart, ops, twins};

/// The kernels of one table, by name.
pub(crate) type Rows = Vec<(&'static str, Outcome)>;

pub(crate) struct Report {
    gpu: String,
    setting: String,
    limits: Limits,
    pub(crate) kernels: Rows,
    /// Each half of the corpus, by name.
    pub(crate) corpus: Vec<(&'static str, Rows)>,
    pub(crate) first_results: Vec<Waits>,
    pub(crate) overheads: Vec<Overhead>,
    pub(crate) operations: Vec<ops::Row>,
}

impl Report {
    pub(crate) fn new(device: &Device, compiler: &str, limits: Limits, rounds: usize) -> Self {
        let (gpu, (major, minor)) = (device.info().name.clone(), device.info().driver_version);
        let setting = format!(
            "{gpu}, driver for CUDA {major}.{minor}, {compiler} with `{}`.\n\
             Medians of {rounds} runs, with the interquartile range. \
             Limits: {:.0} GB/s, {:.1} TFLOP/s in f32.",
            twins::FLAGS.join(" "),
            limits.bytes / 1e9,
            limits.flops / 1e12,
        );
        let (kernels, corpus, first_results, overheads, operations) = Default::default();
        Self { gpu, setting, limits, kernels, corpus, first_results, overheads, operations }
    }

    pub(crate) fn markdown(&self) -> impl fmt::Display {
        fmt::from_fn(|f| {
            writeln!(f, "{}", self.setting)?;
            self.kernel_table("Kernel", &self.kernels, f)?;
            for (half, rows) in &self.corpus {
                self.kernel_table(&format!("Kernel of `{half}`"), rows, f)?;
            }
            first_result::table(&self.first_results, f)?;
            self.overhead_table(f)?;
            ops::table(&self.operations, f)
        })
    }

    fn kernel_table(&self, title: &str, rows: &Rows, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if rows.is_empty() {
            return Ok(());
        }
        writeln!(
            f,
            "\n| {title} | Size | Rust, ms | nvcc, ms | Rust / nvcc | Registers, Rust / nvcc \
             | Rust's share of the limit |\n|---|---|--:|--:|--:|--:|--:|"
        )?;
        for (name, Outcome { size, work, times, registers }) in rows {
            let [rust, cuda] = [times.rust, times.cuda].map(|time| cell(time.median * 1e3, time));
            let [ours, theirs] = registers.map(|n| n.map_or("?".into(), |n| n.to_string()));
            let share = match self.limits.share(*work, times.rust.median) {
                Some((share, limit)) => format!("{:.0}% of {limit}", share * 100.0),
                None => "not counted".into(),
            };
            let ratio = times.ratio();
            writeln!(
                f,
                "| `{name}` | {size} | {rust} | {cuda} | {ratio:.3} | {ours} / {theirs} | {share} |"
            )?;
        }
        writeln!(f, "| **Geometric mean** | | | | **{:.3}** | | |", geometric_mean(rows))
    }

    fn overhead_table(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.overheads.is_empty() {
            writeln!(
                f,
                "\n| Call | Warpsmith | Bare driver | Warpsmith / bare |\n|---|--:|--:|--:|"
            )?;
        }
        for Overhead { name, figure, times } in &self.overheads {
            let [ours, bare] = [times.rust, times.cuda].map(|time| figure.of(time.median));
            let (ratio, unit) = (figure.of(times.paired_ratio) / figure.of(1.0), figure.unit());
            let (ours, bare) = (cell(ours, times.rust), cell(bare, times.cuda));
            writeln!(f, "| {name}, {unit} | {ours} | {bare} | {ratio:.3} |")?;
        }
        Ok(())
    }

    /// Writes `bench.md`, and `bench.svg` if any kernel was timed.
    pub(crate) fn write(&self, dir: &Path) -> Result<()> {
        write_file(dir, "bench.md", self.markdown())?;
        if self.kernels.is_empty() {
            return Ok(());
        }
        let ratios = self.kernels.iter().map(|(name, outcome)| (*name, outcome.times.ratio()));
        let rows: Vec<_> =
            ratios.chain([("geometric mean", geometric_mean(&self.kernels))]).collect();
        let title = format!("Safe Rust's time over nvcc's on {} (shorter is faster)", self.gpu);
        write_file(dir, "bench.svg", chart::bars(&title, &rows))
    }
}

fn geometric_mean(rows: &Rows) -> f64 {
    let logs: f64 = rows.iter().map(|(_, outcome)| outcome.times.ratio().ln()).sum();
    (logs / rows.len() as f64).exp()
}

pub(crate) fn cell(value: f64, time: Summary) -> String {
    format!("{value:.3} ({:.1}%)", time.spread * 100.0)
}

fn write_file(dir: &Path, name: &str, text: impl fmt::Display) -> Result<()> {
    let path = dir.join(name);
    let write = || -> Result<()> {
        fs::create_dir_all(dir)?;
        // As for any new file, the umask decides.
        let anyone = Permissions::from_mode(0o666);
        let mut file = tempfile::Builder::new().permissions(anyone).tempfile_in(dir)?;
        file.write_all(text.to_string().as_bytes())?;
        file.persist(&path)?;
        Ok(())
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}
