//! Checks that a device gives the results of native Rust. `WARPSMITH_DEVICE` chooses the device.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::format;
use std::prelude::rust_2024::*;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use warpsmith::{Buffer, Device, Error, Module, Panic, RawArg};
use warpsmith_manifest::Manifest;

use crate::Outcome;
use crate::native::{self, Record};
use crate::tables::Large;

const BLOCK: usize = 64;

/// The PTX of a crate of cases, loaded on a device of its own.
#[derive(Debug)]
pub struct Subject {
    module: Module,
    manifest: Manifest,
    table: Buffer<Large>,
}

impl Subject {
    /// Loads `ptx`.
    ///
    /// # Safety
    /// It must be the compiler's output for a crate whose `run` kernels come from `cases!`.
    pub unsafe fn load(ptx: &str) -> Result<Self> {
        let manifest = Manifest::from_ptx(ptx)?.context("the PTX has no manifest")?;
        let device = Device::auto()?;
        let table = device.upload(std::slice::from_ref(native::table()))?;
        // SAFETY: the caller's promise.
        Ok(Self { module: unsafe { device.load_ptx(ptx) }?, manifest, table })
    }

    /// The device that runs the cases.
    pub fn device(&self) -> &Device {
        self.module.device()
    }

    /// Whether a fault has ended the device.
    pub fn is_lost(&self) -> bool {
        matches!(self.device().synchronize(), Err(Error::DeviceLost { .. }))
    }

    /// Runs a case on all its rows, and fails unless each returns or panics as it did natively.
    ///
    /// A module holds one panic at a time, hence `&mut`.
    pub fn check(&mut self, record: &Record) -> Result<()> {
        let (outcomes, _) = self.launch(record, &record.rows)?;
        let wrong: Vec<_> =
            (0..outcomes.len()).filter(|&row| outcomes[row] != record.outcomes[row]).collect();
        if !wrong.is_empty() {
            let mut report = format!("{} of {} rows differ", wrong.len(), outcomes.len());
            for &row in wrong.iter().step_by(wrong.len().div_ceil(3)) {
                let (native, device) = (show(&record.outcomes[row]), show(&outcomes[row]));
                write!(report, "\n  input  {}", hex(record.row(row)))?;
                write!(report, "\n  native {native}\n  device {device}")?;
            }
            bail!(report);
        }

        // A launch reports only its first panic, so each place that panics gets a launch of its own.
        let places: BTreeMap<_, _> =
            record.panics.iter().map(|entry| ((entry.1.line, entry.1.column), entry)).collect();
        for (&row, native) in places.into_values() {
            let (_, device) = self.launch(record, record.row(row))?;
            ensure!(
                device.as_ref().is_some_and(|device| same_panic(native, device)),
                "the panics differ\n  input  {}\n  native {native:?}\n  device {device:?}",
                hex(record.row(row))
            );
        }
        Ok(())
    }

    fn launch(&self, record: &Record, rows: &[u64]) -> Result<(Vec<Outcome>, Option<Arc<Panic>>)> {
        let kernel = self.manifest.kernels.iter().find(|kernel| kernel.path == record.kernel);
        let kernel = kernel.with_context(|| format!("the PTX has no `{}`", record.kernel))?;
        let (words, count) = (rows.len(), rows.len() / record.width);
        let (rows, mut outcomes) = (self.device().upload(rows)?, self.device().zeros(count)?);
        let arguments = [
            RawArg::value(&record.index),
            RawArg::value(&record.width),
            RawArg::input(&rows),
            RawArg::value(&words),
            RawArg::input(&self.table),
            RawArg::output(&mut outcomes),
            RawArg::value(&count),
        ];
        // A thread for each row, since one that panics does no more.
        let kernel = self.module.get_raw(&kernel.symbol)?;
        // SAFETY: these are the parameters of the safe kernel that `cases!` writes.
        unsafe { kernel.cover(count).block(BLOCK).launch(&arguments, 0) }?;
        let panic = match self.device().synchronize() {
            Ok(()) => None,
            Err(Error::Panic(panic)) if !panic.device_lost => Some(panic),
            Err(error) => return Err(error.into()),
        };
        Ok((outcomes.to_vec()?, panic))
    }
}

fn same_panic(native: &native::Panic, device: &Panic) -> bool {
    // `{..}` stands for a value that the kernel did not record.
    let same_message = match device.message.split_once("{..}") {
        Some((start, _)) => native.message.starts_with(start),
        None => native.message == device.message,
    };
    // If another toolchain has built the kernels, its `core` has other lines than the native one.
    let is_in_other_core =
        device.file.starts_with("/rustc/") && std::env::var_os("WARPSMITH_TOOLCHAIN").is_some();
    same_message
        && (is_in_other_core || (native.line, native.column) == (device.line, device.column))
}

fn show([count, words @ ..]: &Outcome) -> String {
    match *count as usize {
        0 => "panicked".to_owned(),
        count if count - 1 <= words.len() => hex(&words[..count - 1]),
        count => format!("{} words, hashed to {}", count - 1, hex(words)),
    }
}

fn hex(words: &[u64]) -> String {
    format!("{words:x?}")
}
