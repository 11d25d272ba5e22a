//! Zeros that were dropped in error show in either entry: the emulator's local memory does not start as zeros, and
//! a thread that computes several elements uses its arrays again.

use std::panic::catch_unwind;

use conformance::{in_child_process, open};
use test_kernels::locals::CASES;
use warpsmith::{Error, RawArg, Result};
use warpsmith_manifest::Manifest;

use crate::random;

const LEN: usize = 64;

#[test]
fn local_arrays_give_the_results_and_panics_of_native_rust() -> Result<()> {
    // The hook belongs to the whole process.
    if in_child_process().is_some() {
        return Ok(());
    }
    let ((device, kernels), data) = (open()?, random(LEN + 24));
    let manifest = Manifest::from_ptx(conformance::ptx()).unwrap().unwrap();
    let (input, count, mut wrong) = (device.upload(&data)?, data.len(), Vec::new());
    for &(name, native) in CASES {
        let path = format!("kernels::locals::{name}::run");
        let spec = manifest.kernels.iter().find(|kernel| kernel.path.ends_with(&path)).unwrap();
        let kernel = kernels.get_raw(&spec.symbol)?;
        // The longest runs overflow some threads' stacks.
        for n in [0, 1, 2, 7, 20, 33, 75, 210] {
            let hook = std::panic::take_hook();
            std::panic::set_hook(Box::new(|_| {}));
            let results: Vec<_> =
                (0..LEN).map(|i| catch_unwind(|| native(&data, i, n)).ok()).collect();
            std::panic::set_hook(hook);

            // The first launch has a thread for each element, and the second has one small block.
            for (grid, block) in [(2, 32), (1, 4)] {
                let params = [0, count, n as usize, 0, LEN].map(|it| it as u64);
                let is_fitted =
                    spec.fitted.as_ref().unwrap().admits([grid, 1, 1], [block, 1, 1], &params);
                assert!(n > 0 || is_fitted == (grid == 2), "{name} should take both entries");

                let mut out = device.zeros(LEN)?;
                let arguments = [
                    RawArg::input(&input),
                    RawArg::value(&count),
                    RawArg::value(&n),
                    RawArg::output::<u32>(&mut out),
                    RawArg::value(&LEN),
                ];
                // SAFETY: these are the parameters of each of these safe kernels.
                unsafe { kernel.grid(grid).block(block).launch(&arguments, 0) }?;
                let panicked = match device.synchronize() {
                    Err(Error::Panic(_)) => true,
                    other => other.map(|()| false)?,
                };
                // A thread writes nothing after its first panic.
                let threads = (grid * block) as usize;
                let is_reached =
                    |i| (i % threads..i).step_by(threads).all(|it: usize| results[it].is_some());
                let expected = (0..LEN).map(|i| results[i].filter(|_| is_reached(i)).unwrap_or(0));
                if (panicked, out.to_vec()?) != (results.contains(&None), expected.collect()) {
                    wrong.push(format!("{name} with n = {n} and {threads} threads"));
                }
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
    Ok(())
}
