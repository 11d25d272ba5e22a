//! Kernels that the compiler treats in a way of their own, to keep the time of a build in bounds.

use conformance::{in_child_process, open};
use test_kernels::large;
use warpsmith::{Error, Result};

#[test]
fn one_of_many_checks_fails_after_the_stores_before_it() -> Result<()> {
    let (device, kernels) = open()?;
    // Each link leads to the next, so the second thread leaves the array at its last step.
    let (links, mut out) = (device.upload(&(1..=200).collect::<Vec<_>>())?, device.zeros(2)?);
    kernels.get(large::chase)?.cover(2).launch(&links, &mut out)?;
    let Err(Error::Panic(panic)) = device.synchronize() else { panic!("no panic") };
    assert_eq!(panic.message, "index out of bounds: the len is 200 but the index is 200");
    assert_eq!((panic.line, panic.column), (12, 18));
    assert_eq!(out.to_vec()?, [[199, 200], [199, 0]]);
    Ok(())
}

#[test]
fn a_deep_call_tree_may_start_phases() -> Result<()> {
    let (device, kernels) = open()?;
    let (path, mut out) = (0xA5_0F31_u32, device.zeros(64)?);
    kernels.get(large::phases_in_a_tree)?.grid(1).launch(path, &mut out)?;
    let expected: Vec<_> = (1..=64).map(|next| 100 * (next % 64) + path.count_ones()).collect();
    assert_eq!(out.to_vec()?, expected);
    Ok(())
}

#[test]
fn a_panic_in_a_deep_call_tree_ends_the_device_only_if_threads_may_wait() -> Result<()> {
    if in_child_process().is_some() {
        return Ok(());
    }
    let (device, kernels) = open()?;
    let is_lost = || match device.synchronize() {
        Err(Error::Panic(panic)) => panic.device_lost,
        other => panic!("not a panic: {other:?}"),
    };
    // Only the last of eight threads has three bits set in its rank.
    let mut counts = device.zeros(3)?;
    kernels.get(large::atomics_in_a_tree)?.grid(1).block(8).launch(&mut counts)?;
    assert!(!is_lost());
    assert_eq!(counts.to_vec()?, [1, 3, 3]);
    kernels.get(large::loops_on_a_tree)?.grid(1).block(8).launch(&mut counts)?;
    assert!(!is_lost());
    kernels.get(large::spins_on_a_tree)?.grid(1).block(8).launch(&mut counts)?;
    assert!(is_lost());
    Ok(())
}

#[test]
fn a_kernel_can_compute_with_its_own_positions() -> Result<()> {
    let (device, kernels) = open()?;
    let mut out = device.zeros(1)?;
    kernels.get(large::positions)?.grid(1).block(1).launch(&mut out)?;
    assert_eq!(out.to_vec()?, [large::from_positions()]);
    Ok(())
}
