use conformance::{assert_refused, open};
use test_kernels::shared;
use warpsmith::{Result, SharedLen};

use crate::{random, random_values};

#[test]
fn arrays_start_as_zeros() -> Result<()> {
    let (device, kernels) = open()?;
    let mut total = device.upload(&[1])?;
    kernels.get(shared::initial)?.grid(300).block(37).launch(&mut total, SharedLen(51))?;
    assert_eq!(total.to_vec()?, [1]);
    Ok(())
}

#[test]
fn arrays_sized_at_launch_are_apart_and_may_pass_48_kb() -> Result<()> {
    let (device, kernels) = open()?;
    let kernel = kernels.get(shared::reverse)?;
    for len in [1, 7500] {
        let mut data = random_values::<u64>(len);
        let (input, mut out) = (device.upload(&data)?, device.zeros(len)?);
        kernel.grid(2).launch(&input, &mut out, SharedLen(3), SharedLen(len))?;
        data.reverse();
        assert_eq!(out.to_vec()?, data);
        assert_refused(
            kernel.grid(1).launch(&input, &mut out, SharedLen(3), SharedLen(1 << 20)),
            "shared memory",
        );
    }
    Ok(())
}

#[test]
fn phases_work_through_calls() -> Result<()> {
    let (device, kernels) = open()?;
    let mut out = device.zeros(64)?;
    kernels.get(shared::rotate)?.grid(1).launch(5, &mut out)?;
    assert!(out.to_vec()?.into_iter().eq((5..64).chain(0..5)));
    Ok(())
}

#[test]
fn a_barrier_between_equal_conditions() -> Result<()> {
    let (device, kernels) = open()?;
    let (input, mut out) = (device.upload(&random(41))?, device.zeros(41)?);
    kernels.get(shared::guarded)?.grid(1).launch(&input, &mut out)?;
    assert!(out.to_vec()?.into_iter().rev().eq(random(41)));
    Ok(())
}

#[test]
fn atomics() -> Result<()> {
    let (device, kernels) = open()?;
    let data = random_values::<u8>(5000);
    let mut counts = device.zeros(16)?;
    kernels
        .get(shared::histogram)?
        .grid(5)
        .block(96)
        .launch(&device.upload(&data)?, &mut counts)?;
    let expected = (0..16).map(|bin| data.iter().filter(|&&byte| byte % 16 == bin).count() as u32);
    assert!(counts.to_vec()?.into_iter().eq(expected));
    Ok(())
}

#[test]
fn a_padded_tile_larger_than_its_block() -> Result<()> {
    let (device, kernels) = open()?;
    let (data, mut out) = (random(19 * 30), device.zeros(19 * 30)?);
    kernels
        .get(shared::transpose)?
        .grid((2, 2))
        .launch(device.upload(&data)?.view([19, 30])?, out.view_mut([30, 19])?)?;
    assert!(out.to_vec()?.into_iter().eq((0..19 * 30).map(|i| data[i % 19 * 30 + i / 19])));
    Ok(())
}

#[test]
fn a_reference_to_the_first_element_is_not_null() -> Result<()> {
    let (device, kernels) = open()?;
    let mut out = device.zeros(1)?;
    for (picks, expected) in [([5, 0, 77], 10), ([50, 60, 77], 99)] {
        kernels.get(shared::first_element)?.grid(1).launch(&device.upload(&picks)?, &mut out)?;
        assert_eq!(out.to_vec()?, [expected]);
    }
    Ok(())
}
