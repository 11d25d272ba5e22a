//! Sorts against `std`'s stable ones.

use std::cmp::{Ordering as Order, Reverse};

use warpsmith::prelude::*;

use crate::{on_each_path, random};

/// Lengths that give no tile, one, and both an odd and an even number of merges.
fn lengths(device: &Device) -> [usize; 6] {
    let many = if device.info().kind == warpsmith::DeviceKind::Cuda { 3_000_001 } else { 9001 };
    [0, 1, 2, 700, 4500, many]
}

#[test]
fn sorts_integers_and_floats() {
    on_each_path(|device| {
        // A mask leaves some digits the same in all keys, whose passes are skipped.
        for (len, mask) in lengths(device).into_iter().zip([!0, !0, 0, 0xff00, 0xff_ffff, !0]) {
            let mut values = random(len, |rng| rng.u32(..) & mask);
            let mut keys = device.upload(&values)?;
            keys.par_sort()?;
            values.sort();
            assert!(keys.to_vec()? == values, "{len}");
        }
        let edges = [0.0, -0.0, f64::NAN, -f64::NAN, f64::INFINITY, f64::NEG_INFINITY];
        let mut values = [random(500, |rng| f64::from_bits(rng.u64(..))), edges.to_vec()].concat();
        let mut keys = device.upload(&values)?;
        keys.slice_mut(1..)?.par_sort_unstable()?;
        values[1..].sort_by(f64::total_cmp);
        assert!(
            keys.to_vec()?.into_iter().map(f64::to_bits).eq(values.into_iter().map(f64::to_bits))
        );
        Ok(())
    });
}

/// Sorts by `key` in both ways, and compares.
fn check<T: DeviceCopy + PartialEq, K: warpsmith::par::RadixKey + Ord>(
    device: &Device,
    mut values: Vec<T>,
    key: impl Fn(&T) -> K + Copy,
) -> warpsmith::Result<()> {
    let (mut by_key, mut by_comparison) = (device.upload(&values)?, device.upload(&values)?);
    by_key.par_sort_by_key(key)?;
    by_comparison.par_sort_by(|a, b| key(a).cmp(&key(b)))?;
    values.sort_by_key(key);
    assert!(by_key.to_vec()? == values, "by key, {}", values.len());
    assert!(by_comparison.to_vec()? == values, "by comparison, {}", values.len());
    Ok(())
}

#[test]
fn equal_keys_keep_their_order() {
    on_each_path(|device| {
        lengths(device).into_iter().try_for_each(|len| {
            let pairs = random(len, |rng| (rng.i16(-200..200), rng.bool(), rng.char(..)));
            check(device, pairs, |pair| (Reverse(pair.1), pair.0))
        })
    });
}

#[test]
fn large_elements_are_sorted_through_their_indices() {
    on_each_path(|device| {
        check(device, random(3000, |rng| (rng.i8(..), [rng.u64(..); 9])), |record| record.0)
    });
}

#[test]
fn a_slice_need_not_be_aligned_for_wide_accesses() {
    on_each_path(|device| {
        let mut values = random(2001, |rng| rng.u8(..));
        let mut bytes = device.upload(&values)?;
        bytes.slice_mut(1..)?.cast_mut::<[u8; 4]>()?.par_sort_unstable_by_key(|it| it[2])?;
        values[1..].as_chunks_mut::<4>().0.sort_by_key(|it| it[2]);
        assert_eq!(bytes.to_vec()?, values);
        Ok(())
    });
}

/// The closures here count their calls, and go wrong from some call on.
#[test]
fn a_closure_that_fails_loses_no_element() {
    on_each_path(|device| {
        let values = random(9001, |rng| rng.u32(..));
        let mut expected = values.clone();
        expected.sort();
        for (good_calls, panics) in
            [(0, false), (20_000, false), (20_000, true), (150_000, false), (190_000, true)]
        {
            for is_by_key in [true, false] {
                let (mut data, mut counter) = (device.upload(&values)?, device.zeros::<u32>(1)?);
                let calls = counter.capture_atomics();
                let noise = || {
                    let call = calls[0].fetch_add(1, Ordering::Relaxed);
                    assert!(call < good_calls || !panics);
                    (call >= good_calls).then(|| call.wrapping_mul(0x9e37_79b9) >> 7)
                };
                let result = match is_by_key {
                    true => data.par_sort_by_key(|&x| noise().unwrap_or(x)),
                    false => data.par_sort_unstable_by(|a, b| {
                        noise()
                            .map_or(a.cmp(b), |it| [Order::Less, Order::Greater][it as usize % 2])
                    }),
                };
                assert_eq!(
                    result.is_err(),
                    panics && counter.to_vec()?[0] > good_calls,
                    "{result:?}"
                );
                let mut found = data.to_vec()?;
                found.sort();
                assert!(found == expected, "{good_calls} {panics} {is_by_key}");
            }
        }
        Ok(())
    });
}
