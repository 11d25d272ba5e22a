use std::panic::catch_unwind;

use conformance::{in_child_process, open};
use test_kernels::fitted::CASES;
use warpsmith::{Error, RawArg, Result};
use warpsmith_manifest::Manifest;

use crate::random;

#[test]
fn either_entry_gives_the_results_and_panics_of_native_rust() -> Result<()> {
    // The hook belongs to the whole process.
    if in_child_process().is_some() {
        return Ok(());
    }
    let (device, kernels) = open()?;
    let manifest = Manifest::from_ptx(conformance::ptx()).unwrap().unwrap();
    let mut rng = fastrand::Rng::with_seed(1);
    // Small numbers land on both sides of each end, and the others wrap at each width.
    let number = |rng: &mut fastrand::Rng| match rng.u8(..8) {
        0 => (1_usize << rng.usize(30..34)).wrapping_sub(rng.usize(..3)),
        1 => usize::MAX - rng.usize(..3),
        2..5 => rng.usize(..4),
        _ => rng.usize(..14),
    };
    for &(name, native) in CASES {
        let path = format!("kernels::fitted::{name}::run");
        let spec = manifest.kernels.iter().find(|kernel| kernel.path.ends_with(&path)).unwrap();
        let (kernel, fitted) = (kernels.get_raw(&spec.symbol)?, spec.fitted.as_ref().unwrap());
        let mut admitted = [0; 2];
        for _ in 0..200 {
            let (data, len) = (random(rng.usize(..16)), rng.usize(..9));
            let (a, b) = (number(&mut rng), number(&mut rng) as u32);
            // Each gives every element a thread of its own.
            let (grid, block) = [([2, 1, 1], 4), ([1, 1, 1], 32), ([2, 2, 1], 2)][rng.usize(..3)];

            let hook = std::panic::take_hook();
            std::panic::set_hook(Box::new(|_| {}));
            let results: Vec<_> =
                (0..len).map(|i| catch_unwind(|| native(&data, i, a, b)).ok()).collect();
            std::panic::set_hook(hook);

            let (input, mut out, count) = (device.upload(&data)?, device.zeros(len)?, data.len());
            let arguments = [
                RawArg::input(&input),
                RawArg::value(&count),
                RawArg::value(&a),
                RawArg::value(&b),
                RawArg::output::<u32>(&mut out),
                RawArg::value(&len),
            ];
            // SAFETY: these are the parameters of each of these safe kernels.
            unsafe { kernel.grid(grid).block(block).launch(&arguments, 0) }?;
            let panicked = match device.synchronize() {
                Err(Error::Panic(_)) => true,
                other => other.map(|()| false)?,
            };
            let expected = results.iter().map(|result| result.unwrap_or(0)).collect();
            assert_eq!(
                (panicked, out.to_vec()?),
                (results.contains(&None), expected),
                "{name} with {count} values, a = {a}, b = {b}, {len} results and a grid of {grid:?}"
            );
            let params = [0, count, a, b as usize, 0, len].map(|it| it as u64);
            admitted[usize::from(fitted.admits(grid, [block, 1, 1], &params))] += 1;
        }
        assert!(!admitted.contains(&0), "{name} should take both entries: {admitted:?}");
    }
    Ok(())
}
