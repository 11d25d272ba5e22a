//! Launches the kernels of index programs, and compares their outputs and panics with native Rust's.

use std::slice;

use anyhow::{Context, Result, bail, ensure};
use differential_case::native::grid::{Expected, Launch, Layout, Record, fingerprint};
use differential_case::native::table;
use differential_case::tables::Large;
use warpsmith::{Buffer, Device, Error, Module, RawArg};
use warpsmith_manifest::Manifest;

use crate::tally::Tally;

struct Subject {
    module: Module,
    table: Buffer<Large>,
}

pub(crate) fn check(ptx: &str, records: &[Record]) -> Result<Tally> {
    let manifest = Manifest::from_ptx(ptx)?.context("the PTX has no manifest")?;
    let (mut subject, mut tally) = (Subject::load(ptx)?, Tally::default());
    tally.device = subject.module.device().info().name.clone();
    for record in records {
        // A new emulator keeps one program's fault from failing the rest.
        if subject.module.device().synchronize().is_err() {
            subject = Subject::load(ptx)?;
        }
        let kernel = manifest.kernels.iter().find(|kernel| kernel.symbol == record.name);
        let fitted = &kernel.with_context(|| format!("the PTX has no `{}`", record.name))?.fitted;
        tally.count("kernels with a fitted entry", fitted.is_some().into());
        let outcome = record.launches.iter().try_for_each(|expected| {
            let Launch { grid, block, .. } = expected.launch;
            // The runtime makes the choice. This asks the same guard, only to count and to report.
            let parameters = parameters(record.layout, &expected.launch);
            let numbers: Vec<_> = parameters.iter().map(|it| it.number()).collect();
            let is_fitted = fitted.as_ref().is_some_and(|it| it.admits(grid, block, &numbers));
            tally.count("launches", 1);
            tally.count("launches of a fitted entry", is_fitted.into());
            tally.count("launches that panic", expected.first_panic.is_some().into());
            let entry = if is_fitted { "fitted" } else { "general" };
            let outcome = subject.compare(&record.name, &parameters, expected);
            outcome.with_context(|| format!("in the {entry} entry, under {:?}", expected.launch))
        });
        tally.record(&record.name, 1, outcome);
    }
    Ok(tally)
}

/// One PTX parameter of a kernel.
#[derive(Clone, Copy)]
enum Parameter {
    Table,
    Output,
    Wide(usize),
    Short(u32),
}

impl Parameter {
    /// For a buffer, an address that is aligned as its own is.
    fn number(self) -> u64 {
        match self {
            Self::Wide(number) => number as u64,
            Self::Short(number) => number.into(),
            Self::Table | Self::Output => 0,
        }
    }
}

fn parameters(layout: Layout, launch: &Launch) -> Vec<Parameter> {
    use Parameter::{Output, Short, Table, Wide};
    let ([a, b, rows, columns], [n, k, w, s]) = (launch.lengths, launch.numbers);
    let mut all = vec![Table, Wide(a), Table, Wide(b)];
    all.extend([Table, Wide(rows), Wide(columns), Wide(Launch::STRIDE)]);
    all.extend([Wide(n), Wide(k), Short(w as u32), Short(s as u32), Output]);
    let [height, width] = launch.output.map(Wide);
    match layout {
        Layout::Line | Layout::Threads => all.push(width),
        Layout::Plane | Layout::Rows => all.extend([height, width, width]),
    }
    all
}

impl Subject {
    fn load(ptx: &str) -> Result<Self> {
        let device = Device::auto()?;
        let table = device.upload(slice::from_ref(table()))?;
        // SAFETY: a bundle is the compiler's output. Like any program, one from a file is trusted by
        // whoever runs it.
        Ok(Self { module: unsafe { device.load_ptx(ptx) }?, table })
    }

    fn compare(&self, symbol: &str, parameters: &[Parameter], expected: &Expected) -> Result<()> {
        let (device, kernel) = (self.module.device(), self.module.get_raw(symbol)?);
        // The spare elements show a write past the end, and give an empty output an address.
        let mut native = expected.output.clone();
        native.extend([0; 16]);
        let mut output = device.zeros::<u32>(native.len())?;
        let mut unused_output = Some(&mut output);
        let arguments = parameters.iter().filter_map(|parameter| match parameter {
            Parameter::Table => Some(RawArg::input(&self.table)),
            Parameter::Output => unused_output.take().map(RawArg::output),
            Parameter::Wide(number) => Some(RawArg::value(number)),
            Parameter::Short(number) => Some(RawArg::value(number)),
        });
        let Launch { grid, block, .. } = expected.launch;
        // SAFETY: these are the parameters of a safe kernel that `index_programs` writes. The native
        // side made the same slices of the same table, so they are in bounds.
        unsafe { kernel.grid(grid).block(block).launch(&arguments.collect::<Vec<_>>(), 0) }?;

        match (device.synchronize(), &expected.first_panic) {
            (Ok(()), None) => {}
            (Ok(()), Some(native)) => bail!("only native Rust panics: {native:?}"),
            (Err(Error::Panic(panic)), native) => ensure!(
                expected.panics.contains(&fingerprint(panic.line, panic.column, &panic.message)),
                "no native thread has this panic\n  device {panic:?}\n  native {native:?}"
            ),
            (Err(error), _) => return Err(error.into()),
        }
        let output = output.to_vec()?;
        match (0..native.len()).find(|&index| output[index] != native[index]) {
            Some(at) => bail!("element {at} is {:#x}, and natively {:#x}", output[at], native[at]),
            None => Ok(()),
        }
    }
}
