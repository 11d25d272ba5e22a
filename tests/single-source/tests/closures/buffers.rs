//! Buffers that a closure captures.

use std::panic::{AssertUnwindSafe, catch_unwind};

use warpsmith::prelude::*;
use warpsmith::{EntryTaken, Error, Result};

use crate::{generate, on_device};

#[kernel]
fn each(len: usize, f: impl Fn(usize) + Copy) {
    grid::stride(len).for_each(f);
}

#[test]
fn it_reads_whole_buffers_and_parts_with_their_own_bounds() -> Result<()> {
    let device = Device::auto()?;
    let numbers = device.upload(&[1_u16, 2, 3, 4, 5, 6])?;
    let (all, parts) =
        (numbers.capture(), [numbers.slice(1..3)?.capture(), numbers.slice(4..)?.capture()]);
    let sums =
        on_device(&device, 2, |i| all.iter().sum::<u16>() * 100 + parts[i][0] * 10 + parts[i][1])?;
    assert_eq!(sums, [2123, 2156]);

    let (past, line) = (on_device(&device, 3, move |i| parts[0][i]), line!());
    let Err(Error::Panic(panic)) = past else { panic!("{past:?}") };
    assert_eq!(
        (&*panic.message, panic.line),
        ("index out of bounds: the len is 2 but the index is 2", line)
    );
    Ok(())
}

#[test]
fn it_writes_atomics_and_cells() -> Result<()> {
    let device = Device::auto()?;
    let (mut counts, mut reversed) = (device.zeros::<u32>(3)?, device.zeros::<f32>(100)?);
    let (counters, cells) = (counts.capture_atomics(), reversed.capture_cells());
    device.get(each)?.cover(100).launch(100, |i| {
        counters[i % 3].fetch_add(1, Ordering::Relaxed);
        cells[cells.len() - 1 - i].set(i as f32);
    })?;
    assert_eq!(counts.to_vec()?, [34, 33, 33]);
    assert_eq!(reversed.to_vec()?, Vec::from_iter((0..100).rev().map(|i| i as f32)));
    Ok(())
}

#[test]
fn launches_on_two_streams_wait_for_each_other_through_it() -> Result<()> {
    let device = Device::auto()?;
    let (streams, len) = ([device.new_stream()?, device.new_stream()?], 2000);
    let (mut values, mut out) = (device.zeros::<u32>(len)?, device.zeros::<u32>(len)?);
    for round in 1..=3_u32 {
        let cells = values.capture_cells();
        device
            .get(each)?
            .cover(len)
            .stream(&streams[0])
            .launch(len, |i| cells[i].set(round * i as u32))?;
        let values = values.capture();
        device
            .get(generate)?
            .cover(len)
            .stream(&streams[1])
            .launch(|i| values[len - 1 - i], &mut out)?;
    }
    // Dropping the buffer waits for the launch that has captured it.
    drop(values);
    assert_eq!(out.to_vec()?, Vec::from_iter((0..len as u32).rev().map(|i| 3 * i)));
    Ok(())
}

#[test]
fn its_bounds_checks_become_a_guard_like_those_of_an_argument() -> Result<()> {
    let device = Device::auto()?;
    let (input, mut out) = (device.upload(&[7_u8; 64])?, device.zeros(64)?);
    let (input, kernel) = (input.capture(), device.get(generate)?);
    kernel.cover(64).launch(|i| input[i], &mut out)?;
    assert_eq!((out.to_vec()?, kernel.last_entry()), (vec![7; 64], Some(EntryTaken::Fitted)));
    Ok(())
}

#[test]
fn the_host_cannot_read_through_it_and_another_device_cannot_take_it() -> Result<()> {
    let (device, other) = (Device::auto()?, Device::auto()?);
    let buffer = device.upload(&[1_u32])?;
    let handle = buffer.capture();
    assert_eq!(handle.len(), 1);
    assert!(catch_unwind(AssertUnwindSafe(|| handle[0])).is_err());
    let error = on_device(&other, 1, |i| handle[i]).unwrap_err().to_string();
    assert!(error.contains("the argument for `handle` belongs to"), "{error}");
    Ok(())
}
