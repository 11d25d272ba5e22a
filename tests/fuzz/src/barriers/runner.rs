//! Launches barrier programs on one device, and applies each kernel's own checks.

use anyhow::{Result, bail, ensure};
use differential_case::tables::STATIC;
use warpsmith::{Device, Error, Module, RawArg};

use super::Record;

/// Enough blocks for a cluster, and for values that differ between blocks.
const BLOCKS: u32 = 2;

/// How a launch ends, when nothing is wrong with it.
#[derive(Debug, PartialEq)]
pub(super) enum Ending {
    Output(Vec<[u32; 4]>),
    Panic,
    Hang,
}

impl Ending {
    /// Fails unless `other` is the same as this ending of the checked launch.
    pub(super) fn compare(&self, other: &Self) -> Result<()> {
        if let (Self::Output(checked), Self::Output(other)) = (self, other)
            && let Some(at) = (0..checked.len()).find(|&at| checked[at] != other[at])
        {
            bail!("thread {at} gives {:x?}, and with checks {:x?}", other[at], checked[at]);
        }
        ensure!(self == other, "only one of the two launches panics");
        Ok(())
    }
}

pub(super) struct Runner<'a> {
    ptx: &'a str,
    open: fn() -> warpsmith::Result<Device>,
    /// A launch that does not end well loses its device, and the next one opens another.
    loaded: Option<Module>,
}

impl<'a> Runner<'a> {
    pub(super) fn new(ptx: &'a str, open: fn() -> warpsmith::Result<Device>) -> Self {
        Self { ptx, open, loaded: None }
    }

    pub(super) fn run(&mut self, record: &Record, [p, q, exit]: [u32; 3]) -> Result<Ending> {
        let module = match self.loaded.take() {
            Some(module) => module,
            // SAFETY: a bundle is the compiler's output. Like any program, one from a file is trusted
            // by whoever runs it.
            None => unsafe { (self.open)()?.load_ptx(self.ptx) }?,
        };
        let (device, kernel) = (module.device(), module.get_raw(&format!("seed_{}", record.seed))?);
        let threads = (BLOCKS * record.block[0] * record.block[1]) as usize;
        let data = device.upload(STATIC.view::<u32, 256>())?;
        let mut output = device.zeros::<[u32; 4]>(threads)?;
        let mut arguments = Vec::from([&p, &q, &exit].map(RawArg::value));
        arguments.extend([
            RawArg::input(&data),
            RawArg::output(&mut output),
            RawArg::value(&threads),
        ]);
        // SAFETY: these are the parameters of the safe kernel that `barrier_program` writes.
        unsafe { kernel.grid(BLOCKS).block(record.block).launch(&arguments, 0) }?;
        if let Err(error) = device.synchronize() {
            return expected_failure(error);
        }
        let output = output.to_vec()?;
        if let Some(thread) = output.iter().position(|[_, stale, ..]| *stale != 0) {
            bail!("thread {thread} read shared memory of the wrong phase");
        }
        self.loaded = Some(module);
        Ok(Ending::Output(output))
    }
}

/// Lets through a panic that read the right phase, and an endless loop that comes with no other finding.
fn expected_failure(error: Error) -> Result<Ending> {
    let is_expected = |message: &str| {
        let phases = message.strip_prefix("saw phase ").and_then(|it| it.split_once(" in phase "));
        phases.is_some_and(|(seen, current)| seen == current)
    };
    let is_only_endless =
        |report: &str| report.starts_with("endless loop") && !report.contains("\nerror: ");
    match &error {
        Error::Panic(panic) if is_expected(&panic.message) => Ok(Ending::Panic),
        Error::Fault { cause, .. } if is_only_endless(&cause.to_string()) => Ok(Ending::Hang),
        _ => Err(error.into()),
    }
}
