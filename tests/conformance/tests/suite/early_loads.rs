//! A thread that should panic must not first read outside a buffer, which would end the device.

use std::panic::catch_unwind;

use conformance::open;
use test_kernels::early_loads;
use warpsmith::{EntryTaken, Error, Result};

use crate::random;

/// Launches a case with a table of `$len` words, and compares its results and panic with native Rust's.
macro_rules! compare {
    ($case:ident, $len:expr, $links:expr, $n:expr) => {{
        let ((device, kernels), table, links) = (open()?, random($len), $links);
        let native = |i| catch_unwind(|| early_loads::$case::native(&table, &links, i, $n));
        let results: Vec<_> = (0..16).map(native).collect();
        let (kernel, mut out) = (kernels.get(early_loads::$case::run)?, device.zeros(16)?);
        kernel.cover(16).launch(&device.upload(&table)?, &device.upload(&links)?, $n, &mut out)?;
        let message = match device.synchronize() {
            Err(Error::Panic(panic)) => Some(panic.message.clone()),
            other => other.map(|()| None)?,
        };
        let first = results.iter().find_map(|it| it.as_ref().err()).map(|it| {
            it.downcast_ref::<String>()
                .cloned()
                .or_else(|| it.downcast_ref::<&str>().map(|it| it.to_string()))
                .unwrap()
        });
        assert_eq!(message, first);
        assert_eq!(out.to_vec()?, Vec::from_iter(results.into_iter().map(|it| it.unwrap_or(0))));
    }};
}

#[test]
fn a_dividend_is_small_only_once_it_has_passed_its_check() -> Result<()> {
    for last in [3, u32::MAX] {
        compare!(checked_dividend, 32, Vec::from_iter((0..15).chain([last, 0])), 11);
    }
    Ok(())
}

#[test]
fn a_remainder_is_in_bounds_only_once_its_divisor_has_passed_its_check() -> Result<()> {
    // With 7, the divisor is 0.
    for n in [2, 7] {
        compare!(checked_divisor, 6, [1; 32], n);
    }
    Ok(())
}

#[test]
fn a_float_is_in_bounds_only_once_it_has_passed_its_assertion() -> Result<()> {
    for first in [5.0_f32, 1e9] {
        compare!(checked_float, 32, Vec::from_iter([first.to_bits()].into_iter().chain(0..17)), 0);
    }
    Ok(())
}

#[test]
fn a_loaded_usize_may_be_an_index() -> Result<()> {
    for link in [3, 32, usize::MAX] {
        compare!(long_indices, 32, Vec::from_iter((0..20).chain([link]).chain(0..8)), 9);
    }
    Ok(())
}

#[test]
fn a_loop_with_barriers_loads_no_row_after_its_last() -> Result<()> {
    let (device, kernels) = open()?;
    let kernel = kernels.get(early_loads::across_barriers)?;
    for count in [1, 2, 7, 8, 9, 20] {
        let (rows, mut expected, mut out) =
            (random(50 * count), vec![0_u32; 64], device.zeros(64)?);
        for row in rows.chunks(50) {
            expected.rotate_left(1);
            expected.iter_mut().zip(row).for_each(|(it, word)| *it = it.rotate_left(1) ^ word);
        }
        kernel.grid(1).launch(count, &device.upload(&rows)?, &mut out)?;
        assert_eq!((out.to_vec()?, kernel.last_entry()), (expected, Some(EntryTaken::Fitted)));
    }
    Ok(())
}
