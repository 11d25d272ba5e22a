use conformance::open;
use test_kernels::atomics;
use warpsmith::Result;
use warpsmith_device::Block;
use warpsmith_device::atomic::{Device, System};

use crate::random;

#[test]
fn arithmetic_in_every_type_and_scope() -> Result<()> {
    let (device, kernels) = open()?;
    macro_rules! check {
        ($($type:ty, $scope:ty, $low:literal, $blocks:literal;)*) => {$(
            // Small whole numbers, so that a float sum is the same in any order.
            let values: Vec<$type> = random(1000).iter().map(|x| ((x % 2000) as i32 + $low) as $type).collect();
            let (start, sum) = (5_000_000 as $type, values.iter().sum::<$type>());
            let mut out = device.upload(&[[start, start, start, 0 as $type]])?;
            kernels.get(atomics::arithmetic::<$type, $scope>)?.grid($blocks).launch(&device.upload(&values)?, &mut out)?;
            let extreme = |pick: fn($type, $type) -> $type| values.iter().copied().reduce(pick).unwrap();
            assert_eq!(out.to_vec()?, [[start + sum, start - sum, extreme(<$type>::min), extreme(<$type>::max)]]);
        )*};
    }
    check! {
        u32, Device, 1, 3;
        i32, Block, -1000, 1;
        u64, System, 1, 3;
        i64, Device, -1000, 3;
        f32, Device, -1000, 3;
        f64, System, -1000, 3;
    }
    Ok(())
}

#[test]
fn bitwise() -> Result<()> {
    let (device, kernels) = open()?;
    macro_rules! check {
        ($($type:ty),*) => {$(
            let values: Vec<$type> = crate::random_values(3);
            let [a, b, c] = values[..] else { unreachable!() };
            let mut out = device.upload(&[[!0, 0, 0]])?;
            kernels.get(atomics::bits::<$type>)?.grid(1).launch(&device.upload(&values)?, &mut out)?;
            assert_eq!(out.to_vec()?, [[a & b & c, a | b | c, a ^ b ^ c]]);
        )*};
    }
    check!(u32, i64);
    Ok(())
}

#[test]
fn swaps_lose_no_value() -> Result<()> {
    let (device, kernels) = open()?;
    let (mut last, mut previous) = (device.upload(&[-1.0])?, device.zeros(700)?);
    kernels.get(atomics::exchange)?.cover(700).launch(&mut last, &mut previous)?;
    let mut all = [previous.to_vec()?, last.to_vec()?].concat();
    all.sort_by(f64::total_cmp);
    assert!(all.into_iter().eq((-1..700).map(f64::from)));
    Ok(())
}

#[test]
fn a_spin_lock_works_within_a_warp() -> Result<()> {
    let (device, kernels) = open()?;
    let (mut lock, mut count) = (device.zeros(1)?, device.zeros(1)?);
    kernels.get(atomics::locked)?.grid(3).block(64).launch(&mut lock, &mut count)?;
    assert_eq!(count.to_vec()?, [192]);
    Ok(())
}

#[test]
fn fences_order_a_last_block_reduction() -> Result<()> {
    let (device, kernels) = open()?;
    let values = device.upload(&(0..10_000).collect::<Vec<u32>>())?;
    let (mut partial, mut finished, mut total) =
        (device.zeros(40)?, device.zeros(1)?, device.zeros(1)?);
    kernels.get(atomics::last_block)?.grid(40).launch(
        &values,
        &mut partial,
        &mut finished,
        &mut total,
    )?;
    assert_eq!(total.to_vec()?, [49_995_000]);
    Ok(())
}

#[test]
#[cfg(not(feature = "same-crate"))]
fn those_of_core_work_in_buffers_and_statics() -> Result<()> {
    let (device, kernels) = open()?;
    let (mut count, mut largest, mut firsts, mut small) =
        (device.zeros(1)?, device.zeros(1)?, device.zeros(1)?, device.zeros(1)?);
    kernels.get(atomics::from_core)?.grid(3).block(100).launch(
        &mut count,
        &mut largest,
        &mut firsts,
    )?;
    kernels.get(atomics::read_small)?.cover(1).launch(&mut small)?;
    assert_eq!(
        (count.to_vec()?, largest.to_vec()?, firsts.to_vec()?),
        (vec![300], vec![299], vec![1])
    );
    assert_eq!(small.to_vec()?, [[0, 44, 0]]);
    Ok(())
}

#[test]
fn those_of_core_work_on_the_stack() -> Result<()> {
    let (device, kernels) = open()?;
    let (mut global, mut out) = (device.upload(&[100; 40])?, device.zeros(40)?);
    kernels.get(atomics::on_the_stack)?.cover(40).launch(&mut global, &mut out)?;
    assert!(out.to_vec()?.into_iter().eq((0..40).map(|i| (11 + i) + 102 + i)));
    assert_eq!(global.to_vec()?, [102; 40]);
    Ok(())
}

#[test]
fn fetch_update_gives_each_value_to_one_thread() -> Result<()> {
    let (device, kernels) = open()?;
    let (mut left, mut tickets) = (device.upload(&[70])?, device.filled(Ok(0), 100)?);
    kernels
        .get(test_kernels::atomics::take_tickets)?
        .cover(100)
        .block(32)
        .launch(&mut left, &mut tickets)?;
    let mut tickets = tickets.to_vec()?;
    tickets.sort();
    assert_eq!(tickets, Vec::from_iter((1..=70).map(Ok).chain([Err(0); 30])));
    Ok(())
}
