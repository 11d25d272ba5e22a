//! One kernel against its twin: both are checked, then timed in turns on the same buffers.

use anyhow::{Context, Result};
use warpsmith::Buffer;

use crate::check::{Value, compare, samples};
use crate::limits::Work;
use crate::rig::Rig;
use crate::timing::{Pair, Side, schedule};
use crate::twins::Twin;

type Launched = warpsmith::Result<()>;

pub(crate) struct Contest<'a, T> {
    /// The size of the problem, for the table.
    pub(crate) size: String,
    pub(crate) work: Work,
    /// The length of the output.
    pub(crate) len: usize,
    pub(crate) start: Start<'a, T>,
    /// An element of the output, as the CPU computes it.
    pub(crate) expected: &'a dyn Fn(usize) -> f64,
    pub(crate) tolerance: f64,
    /// Those of the Rust kernel.
    pub(crate) registers: Option<u32>,
    pub(crate) rust: &'a dyn Fn(&mut Buffer<T>) -> Launched,
    /// The twin's name.
    pub(crate) symbol: &'a str,
    pub(crate) twin: &'a dyn Fn(&Twin, &mut Buffer<T>) -> Launched,
}

/// What the output holds before a run that is checked.
pub(crate) enum Start<'a, T> {
    Poison,
    /// For a kernel that updates its output.
    Values(&'a [T]),
}

pub(crate) struct Outcome {
    pub(crate) size: String,
    pub(crate) work: Work,
    pub(crate) times: Pair,
    /// Rust's, then the twin's.
    pub(crate) registers: [Option<u32>; 2],
}

impl<T: Value> Contest<'_, T> {
    /// With no twins, it only checks the Rust kernel. With no rounds, it times nothing.
    pub(crate) fn run(self, rig: &Rig) -> Result<Option<Outcome>> {
        let start = match self.start {
            Start::Poison => &vec![T::POISON; self.len],
            Start::Values(values) => values,
        };
        let mut output = rig.device.upload(start)?;
        (self.rust)(&mut output)?;
        let ours = output.to_vec()?;
        let expected = samples(self.len).into_iter().map(|index| (index, (self.expected)(index)));
        compare(&ours, expected, self.tolerance).context("Rust differs from the CPU")?;

        let Some(twins) = &rig.twins else { return Ok(None) };
        let twin = twins.get(self.symbol)?;
        output.copy_from_host(start)?;
        (self.twin)(&twin, &mut output)?;
        let ours = ours.into_iter().map(Into::into).enumerate();
        compare(&output.to_vec()?, ours, self.tolerance).context("the twin differs from Rust")?;
        if rig.rounds == 0 {
            return Ok(None);
        }

        // Everything is queued before the first wait, so the GPU never waits for the host.
        let stream = rig.device.default_stream();
        let mut runs = Vec::new();
        for turn in schedule(rig.rounds) {
            let start = stream.record()?;
            match turn.side {
                Side::Rust => (self.rust)(&mut output)?,
                Side::Cuda => (self.twin)(&twin, &mut output)?,
            }
            runs.push((turn, start, stream.record()?));
        }
        let times = runs.iter().map(|(turn, start, end)| Ok((*turn, end.elapsed_since(start)?)));
        let times = Pair::of(&times.collect::<Result<Vec<_>>>()?);
        let registers = [self.registers, twin.registers()];
        Ok(Some(Outcome { size: self.size, work: self.work, times, registers }))
    }
}
