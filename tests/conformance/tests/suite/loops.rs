use std::panic::{AssertUnwindSafe, catch_unwind};

use conformance::{in_child_process, open};
use test_kernels::loops::{self, CASES};
use warpsmith::{Error, Result};

use crate::random;

#[test]
fn moved_bounds_checks_fail_on_the_same_trip_as_native_rust() -> Result<()> {
    // The hook belongs to the whole process.
    if in_child_process().is_some() {
        return Ok(());
    }
    let (device, kernels) = open()?;
    let (run, data) = (kernels.get(loops::run)?, random(24));
    let input = device.upload(&data)?;
    // Small numbers land on both sides of the end, and the others wrap at each width.
    let numbers = [
        0,
        1,
        1,
        2,
        2,
        3,
        4,
        5,
        8,
        12,
        22,
        23,
        24,
        25,
        255,
        1 << 31,
        (1 << 32) - 1,
        1 << 32,
        1 << 63,
        usize::MAX,
    ];
    let mut rng = fastrand::Rng::with_seed(1);
    for (index, case) in CASES.iter().enumerate() {
        let mut outcomes = [0; 2];
        for _ in 0..150 {
            let (a, b) = (numbers[rng.usize(..20)], numbers[rng.usize(..20)]);
            let (numbers, mut expected) = ([a, b, numbers[rng.usize(..15)]], 0);
            // A loop over negative numbers would take too long.
            if a as i32 == i32::MIN {
                continue;
            }
            let hook = std::panic::take_hook();
            std::panic::set_hook(Box::new(|_| {}));
            let native = catch_unwind(AssertUnwindSafe(|| case(&data, numbers, &mut expected)));
            std::panic::set_hook(hook);

            let mut trace = device.zeros(1)?;
            run.grid(1).launch(index, &input, numbers, &mut trace)?;
            let message = match device.synchronize() {
                Err(Error::Panic(panic)) => Some(panic.message.clone()),
                other => other.map(|()| None)?,
            };
            outcomes[usize::from(message.is_some())] += 1;
            let native = native.err().map(|payload| *payload.downcast::<String>().unwrap());
            assert_eq!(
                (message, trace.to_vec()?[0]),
                (native, expected),
                "case {index} with {numbers:?}"
            );
        }
        assert!(!outcomes.contains(&0), "case {index} should both pass and fail: {outcomes:?}");
    }
    Ok(())
}
