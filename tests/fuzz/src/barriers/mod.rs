//! Checks the barrier programs that compile.
//!
//! Each launch must pass the emulator's checks and the kernel's own. It must then give the same
//! results on an emulator with no checks, and on the GPU if that is the chosen device.

mod build;
mod runner;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use warpsmith::{Checks, Device, DeviceKind};

pub(crate) use self::build::build;
use self::runner::{Ending, Runner};
use crate::tally::Tally;

/// A value of the argument `exit` at which no thread leaves.
const STAY: u32 = u32::MAX;
/// The arguments `p`, `q` and `exit` of each launch.
#[rustfmt::skip]
const ARGUMENTS: &[[u32; 3]] = &[[0, 0, STAY], [0, 3, STAY], [1, 2, STAY], [0x9e37_79b9, 7, STAY], [0, 2, 63], [5, 4, 0]];
/// Far more instructions than a program that ends can run.
const LIMIT: u64 = 2_000_000;

/// What the compiler made of a seed, and the fields of its `BarrierProgram`.
#[derive(Serialize, Deserialize)]
pub(crate) struct Record {
    seed: u64,
    is_refused: bool,
    block: [u32; 2],
    is_portable: bool,
    has_exits: bool,
    may_hang: bool,
}

struct Runners<'a> {
    checked: Runner<'a>,
    unchecked: Runner<'a>,
    gpu: Option<Runner<'a>>,
}

pub(crate) fn check(ptx: &str, records: &[Record]) -> Result<Tally> {
    let (chosen, mut tally) = (Device::auto()?, Tally::default());
    tally.device = chosen.info().name.clone();
    let mut runners = Runners {
        checked: Runner::new(ptx, || Device::emulator(Checks::ALL.with_limit(LIMIT))),
        unchecked: Runner::new(ptx, || Device::emulator(Checks::NONE)),
        gpu: (chosen.info().kind == DeviceKind::Cuda).then(|| Runner::new(ptx, Device::auto)),
    };
    for record in records {
        tally.count("accepted", (!record.is_refused).into());
        tally.count("refused", record.is_refused.into());
        let is_wanted =
            |[.., exit]: &&[u32; 3]| !record.is_refused && (record.has_exits || *exit == STAY);
        let outcome = ARGUMENTS.iter().filter(is_wanted).try_for_each(|&arguments| {
            let outcome = runners.check(record, arguments, &mut tally);
            outcome.with_context(|| format!("with p, q and exit {arguments:?}"))
        });
        tally.record(format!("seed_{}", record.seed), 1, outcome);
    }
    Ok(tally)
}

impl Runners<'_> {
    fn check(&mut self, record: &Record, arguments: [u32; 3], tally: &mut Tally) -> Result<()> {
        let checked = self.checked.run(record, arguments)?;
        tally.count("launches", 1);
        tally.count("launches that panic", (checked == Ending::Panic).into());
        tally.count("launches that hang", (checked == Ending::Hang).into());
        if checked == Ending::Hang {
            ensure!(record.may_hang && arguments[2] != STAY, "the kernel does not end");
            return Ok(());
        }
        // With no checks there is no limit, and a thread might loop for ever before another panics.
        let unchecked =
            (checked != Ending::Panic || !record.may_hang).then_some(&mut self.unchecked);
        // A panic in a kernel with barriers would cost the process its GPU.
        let gpu = self.gpu.as_mut().filter(|_| checked != Ending::Panic);
        for (runner, place) in [(unchecked, "without checks"), (gpu, "on the GPU")] {
            let Some(runner) = runner else { continue };
            let other = runner.run(record, arguments).context(place)?;
            if record.is_portable {
                checked.compare(&other).context(place)?;
            }
        }
        Ok(())
    }
}
