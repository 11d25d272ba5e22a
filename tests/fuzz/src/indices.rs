//! Launches the kernels of index programs, and compares their outputs and panics with native Rust's.

use anyhow::{Context, Result, bail, ensure};
use differential_case::native::grid::{Expected, Launch, Layout, Record, fingerprint, links};
use differential_case::native::table;
use warpsmith::{Device, EntryTaken, Error, Module, RawArg};
use warpsmith_manifest::Manifest;

use crate::tally::Tally;

struct Subject {
    module: Module,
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
            let outcome = subject.compare(record, expected);
            let (entry, launches) = match subject.module.get_raw(&record.name)?.last_entry() {
                Some(EntryTaken::Wide) => ("wide", "launches of a wide entry"),
                Some(EntryTaken::Fitted) => ("fitted", "launches of a fitted entry"),
                Some(EntryTaken::Cautious { .. }) => ("cautious", "launches of a cautious entry"),
                _ => ("general", "launches of a general entry"),
            };
            tally.count("launches", 1);
            tally.count(launches, 1);
            tally.count("launches that panic", expected.first_panic.is_some().into());
            outcome.with_context(|| format!("in the {entry} entry, under {:?}", expected.launch))
        });
        tally.record(&record.name, 1, outcome);
    }
    Ok(tally)
}

impl Subject {
    fn load(ptx: &str) -> Result<Self> {
        // SAFETY: a bundle is the compiler's output. Like any program, one from a file is trusted by
        // whoever runs it.
        Ok(Self { module: unsafe { Device::auto()?.load_ptx(ptx) }? })
    }

    fn compare(&self, record: &Record, expected: &Expected) -> Result<()> {
        let (device, kernel) = (self.module.device(), self.module.get_raw(&record.name)?);
        let Launch {
            grid,
            block,
            lengths,
            skipped,
            numbers: [n, k, w, s],
            output: [height, width],
        } = expected.launch;
        // Each input ends where its buffer does, so that the emulator sees a load past the end even if its
        // value goes unused.
        let ([a_len, b_len, rows, columns], p_len) = (lengths, expected.launch.links());
        let words = table().view::<u32, { 1 << 18 }>();
        let a = device.upload(&words[..skipped + a_len])?;
        let b = device.upload(&table().view::<u8, { 1 << 20 }>()[..b_len])?;
        let p = device.upload(&links()[..p_len])?;
        let m = device.upload(
            &words[..rows.checked_sub(1).map_or(0, |last| last * Launch::STRIDE + columns)],
        )?;
        // The spare elements show a write past the end, and give an empty output an address.
        let mut native = expected.output.clone();
        native.extend([0; 16]);
        let mut output = device.zeros::<u32>(native.len())?;

        let (w, s, sizes) = (w as u32, s as u32, [rows, columns, Launch::STRIDE, n, k]);
        let mut arguments = vec![RawArg::input(a.slice(skipped..)?), RawArg::value(&a_len)];
        arguments.extend([RawArg::input(&b), RawArg::value(&b_len)]);
        arguments.extend([RawArg::input(&p), RawArg::value(&p_len), RawArg::input(&m)]);
        arguments.extend(sizes.iter().map(RawArg::value));
        arguments.extend([RawArg::value(&w), RawArg::value(&s), RawArg::output(&mut output)]);
        if matches!(record.layout, Layout::Plane | Layout::Rows) {
            arguments.extend([RawArg::value(&height), RawArg::value(&width)]);
        }
        arguments.push(RawArg::value(&width));
        // SAFETY: these are the parameters of a safe kernel that `index_programs` writes. The native
        // side made the same slices of the same table, so they are in bounds.
        unsafe { kernel.grid(grid).block(block).launch(&arguments, 0) }?;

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
