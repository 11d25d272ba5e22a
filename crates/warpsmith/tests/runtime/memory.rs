//! Buffers and copies, with no kernels.

use warpsmith::{Device, Error, Result, Selector};

use crate::{assert_fails, numbers};

#[test]
fn data_survives_every_kind_of_memory() -> Result<()> {
    let device = Device::auto()?;
    for len in [0, 1, 511, 100_003] {
        let (data, len) = (numbers(len), len as usize);
        let first = device.upload(&data)?;
        let (mut second, mut third) = (device.zeros::<u32>(len)?, device.zeros(len)?);
        let (mut pinned, mut other_pinned) = (device.pinned(len)?, device.pinned(len)?);
        let mut managed = device.managed(len)?;
        for zeros in [second.to_vec()?, pinned.to_vec()?, managed.to_vec()?] {
            assert_eq!(zeros, vec![0; len]);
        }
        second.copy_from(&first)?;
        pinned.copy_from(&second)?;
        other_pinned.copy_from(&pinned)?;
        managed.copy_from(&other_pinned)?;
        third.copy_from(&managed)?;
        assert_eq!(*pinned.host()?, data);
        assert_eq!(*managed.host()?, data);
        assert_eq!(third.to_vec()?, data);
    }
    Ok(())
}

#[test]
fn parts_address_the_right_elements() -> Result<()> {
    let device = Device::auto()?;
    let mut buffer = device.upload(&numbers(7))?;
    let (mut left, right) = buffer.split_at_mut(3)?;
    left.copy_from(right.as_slice().slice(1..)?)?;
    device.default_stream().zero(right.slice_mut(..=1)?)?;
    buffer.slice_mut(6..)?.copy_from_host(&[9])?;
    let chunks: Vec<_> = buffer.chunks(3)?.map(|chunk| chunk.to_vec()).collect::<Result<_>>()?;
    assert_eq!(chunks, [vec![4, 5, 6], vec![0, 0, 5], vec![9]]);
    Ok(())
}

#[test]
fn bad_sizes_are_errors_and_the_device_survives() -> Result<()> {
    let device = Device::auto()?;
    let mut buffer = device.upload(&numbers(4))?;
    assert!(matches!(device.zeros::<u8>(1 << 50), Err(Error::OutOfMemory { .. })));
    assert_fails(device.zeros::<u64>(usize::MAX / 4), "overflows");
    assert_fails(device.zeros::<()>(1), "size is zero");
    assert_fails(buffer.slice(2..5), "2..5 is not within a length of 4");
    assert_fails(buffer.copy_from_host(&[1, 2]), "cannot copy 2 elements to 4");
    assert_fails(buffer.copy_to_host(&mut [0; 5]), "cannot copy 4 elements to 5");
    assert_fails(buffer.view([3, 2]), "shape [3, 2]");
    assert_fails(buffer.as_slice_mut().view_strided_mut([2, 2], [1, 1]), "overlaps");
    assert_fails(buffer.as_slice_mut().step_by_mut(0), "step of 0");
    assert_fails(buffer.segments(&device.offsets(&[0, 5])?), "end at 5");
    assert_fails(device.offsets::<u32>(&[]), "n + 1 offsets");
    assert_eq!(buffer.to_vec()?, numbers(4));
    Ok(())
}

#[test]
fn copies_cross_between_devices() -> Result<()> {
    let (first, second) = (Device::auto()?, Device::auto()?);
    let emulator = Device::open(Selector::Emu(0))?;
    // More than one round of a copy through the host.
    let data = numbers(4_200_000);
    let a = first.upload(&data)?;
    let (mut b, mut c) = (second.zeros(data.len())?, emulator.zeros(data.len())?);
    let mut pinned = first.pinned(data.len())?;
    first.new_stream()?.copy(&a, &mut b)?;
    c.copy_from(&b)?;
    pinned.copy_from(&c)?;
    second.default_stream().zero(&mut b)?;
    second.new_stream()?.copy(&pinned, &mut b)?;
    pinned.host_mut()?.fill(0);
    assert!(b.to_vec()? == data);

    assert_fails(emulator.default_stream().copy(&a, &mut b), "the source belongs to");
    assert_fails(first.default_stream().copy(&pinned, &mut b), "the target belongs to");
    assert_fails(first.default_stream().zero(&mut b), "the buffer belongs to");
    Ok(())
}

#[test]
fn devices_are_listed_and_numbered() -> Result<()> {
    let devices = Device::all(Selector::from_env()?)?;
    for (ordinal, device) in devices.iter().enumerate() {
        let info = device.info();
        assert_eq!((info.ordinal, info.warp_size, info.max_threads_per_block), (ordinal, 32, 1024));
        assert!(device.free_memory()? <= info.total_memory);
        assert_eq!(device.to_string(), format!("{} ({})", info.selector(), info.name));
    }
    assert_fails(Device::open(Selector::Emu(64)), "there is no device emu:64");
    Ok(())
}
