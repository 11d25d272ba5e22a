//! Entries are compiled on first use, and still behave as one module.

use std::thread;

use warpsmith::{Device, Error, Module, RawArg, Result};
use warpsmith_manifest::Fitted;

use crate::fixture::{self, PTX, STEP};
use crate::{assert_fails, in_child};

/// The fixture, with a copy of `add` as its fitted entry for any launch, and a copy of `fail` that
/// is called `fail_too`.
pub(crate) fn with_copies(device: &Device) -> Result<Module> {
    let copy = |symbol: &str, name: &str| {
        let (_, rest) = PTX.split_once(&format!(".entry {symbol}(")).unwrap();
        format!(".visible .entry {name}({}\n}}\n", rest.split_once("\n}").unwrap().0)
    };
    let ptx = fixture::with_manifest(|manifest| {
        manifest.kernels[0].fitted =
            Some(Fitted { symbol: "add$fitted".into(), ..Fitted::default() });
    });
    // SAFETY: each copy does what the manifest says of its original.
    unsafe { device.load_ptx(&(ptx + &copy("add", "add$fitted") + &copy("fail", "fail_too"))) }
}

/// The fixture with a mistake in `add`, and the line of the mistake.
fn load_broken(device: &Device) -> (Result<Module>, usize) {
    let ptx = fixture::with_manifest(|_| {}).replace("min.u64", "least.u64");
    let line = ptx.lines().position(|line| line.contains("least")).unwrap() + 1;
    // SAFETY: the edited entry cannot be compiled, so it never runs.
    (unsafe { device.load_ptx(&ptx) }, line)
}

#[test]
fn a_mistake_in_one_entry_stops_no_other_and_keeps_its_line() -> Result<()> {
    let (module, line) = load_broken(&Device::auto()?);
    let module = module?;
    module.get(fixture::count)?.grid(1).block(3).launch()?;
    assert_eq!(module.read(&fixture::THREADS)?, 3);
    for _ in 0..2 {
        assert_fails(module.get(fixture::add), &format!("line {line}"));
    }
    Ok(())
}

#[test]
fn eager_loading_compiles_everything_at_once() {
    in_child(&[("CUDA_MODULE_LOADING", "EAGER")], || {
        assert_fails(load_broken(&Device::auto()?).0, "rejected the PTX");
        Ok(())
    });
}

#[test]
fn a_constant_reaches_entries_compiled_before_and_after_it_is_set() -> Result<()> {
    let device = Device::auto()?;
    let module = with_copies(&device)?;
    let (input, mut first, mut second) = (device.zeros(4)?, device.zeros(4)?, device.zeros(4)?);
    let (fitted, general) = (module.get(fixture::add)?, || module.get(fixture::add_any::<i32>));
    // This is the entry's first launch.
    let graph = device.capture(|it| fitted.cover(4).stream(it).launch(&input, &mut first))?;
    for step in [5, 9] {
        module.set(&STEP, &step)?;
        device.default_stream().replay(&graph)?;
        general()?.cover(4).launch(&device.zeros(4)?, &mut second)?;
        assert_eq!((first.to_vec()?, second.to_vec()?), (vec![step; 4], vec![step as i32; 4]));
        assert_eq!(module.read(&STEP)?, step);
    }
    Ok(())
}

#[test]
fn the_first_panic_is_kept_whichever_entry_panics_next() -> Result<()> {
    let device = Device::auto()?;
    let module = with_copies(&device)?;
    for order in [["fail", "fail_too"], ["fail_too", "fail"]] {
        for (symbol, line) in order.into_iter().zip([7_u32, 8]) {
            let none = || RawArg::value(&0_u64);
            let arguments = [none(), none(), RawArg::value(&line), RawArg::value(&0_u32)];
            // SAFETY: these are the entry's parameters, and it does not use the slice.
            unsafe { module.get_raw(symbol)?.grid(1).block(1).launch(&arguments, 0) }?;
        }
        assert!(matches!(device.synchronize(), Err(Error::Panic(panic)) if panic.line == 7));
        device.synchronize()?;
    }
    Ok(())
}

#[test]
fn threads_may_race_to_the_first_launch_and_to_set_a_constant() -> Result<()> {
    let device = Device::auto()?;
    for _ in 0..10 {
        let module = with_copies(&device)?;
        let launch = || {
            let (input, mut out) = (device.zeros(1)?, device.zeros(1)?);
            module.get(fixture::add)?.cover(1).launch(&input, &mut out)?;
            out.to_vec()
        };
        thread::scope(|scope| {
            for _ in 0..3 {
                scope.spawn(|| assert!(matches!(launch().unwrap()[..], [1 | 6])));
            }
            module.set(&STEP, &6)
        })?;
        assert_eq!(launch()?, [6]);
    }
    Ok(())
}
