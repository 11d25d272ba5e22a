use conformance::{Module, assert_refused, open};
use test_kernels::small_atomics::{self, on_the_heap, use_byte};
use warpsmith::{Checks, Device, Result, SharedLen};

fn open_checked() -> Result<(Device, Module)> {
    conformance::load(Device::emulator(Checks::ALL)?)
}

/// The suite's device, and an emulator with every check on.
fn devices() -> Result<[(Device, Module); 2]> {
    Ok([open()?, open_checked()?])
}

#[test]
fn they_work_on_the_heap() -> Result<()> {
    for (device, kernels) in devices()? {
        let mut out = device.zeros(40)?;
        kernels.get(small_atomics::heap)?.cover(40).launch(&mut out)?;
        assert_eq!(out.to_vec()?, (0..40).map(on_the_heap).collect::<Vec<_>>());

        let (kernel, mut last) =
            (kernels.get(small_atomics::last_word_of_a_block)?, device.zeros(1)?);
        for len in [1, 6, 7] {
            // SAFETY: the length is not zero.
            unsafe { kernel.grid(1).block(1).launch(len, &mut last) }?;
            assert_eq!(last.to_vec()?, [0]);
        }
    }
    Ok(())
}

#[test]
fn they_work_beside_plain_bytes_up_to_the_end_of_a_buffer_or_shared_array() -> Result<()> {
    for (device, kernels) in devices()? {
        for len in [1, 3, 37] {
            let mut expected_bytes = vec![0; len];
            let uses = expected_bytes.iter_mut().enumerate();
            let expected: Vec<_> = uses.map(|(index, byte)| use_byte(index, byte)).collect();

            let (mut bytes, mut out) = (device.zeros(len)?, device.zeros(len)?);
            kernels.get(small_atomics::in_a_buffer)?.cover(len).launch(&mut bytes, &mut out)?;
            assert_eq!((&bytes.to_vec()?, &out.to_vec()?), (&expected_bytes, &expected));

            let (kernel, mut out) =
                (kernels.get(small_atomics::in_shared_memory)?, device.zeros(len)?);
            // SAFETY: there is a byte for each element of `out`.
            unsafe { kernel.grid(1).block(len).launch(SharedLen(len), &mut out) }?;
            assert_eq!(out.to_vec()?, expected);
        }
    }
    Ok(())
}

#[test]
#[cfg(not(feature = "same-crate"))]
fn they_work_in_statics() -> Result<()> {
    for (device, kernels) in devices()? {
        let mut tickets = device.zeros(128)?;
        kernels.get(small_atomics::in_a_static)?.grid(2).block(64).launch(&mut tickets)?;
        let mut tickets = tickets.to_vec()?;
        tickets.sort();
        assert_eq!(tickets, (0..128).collect::<Vec<u8>>());

        let mut count = device.zeros(1)?;
        kernels.get(small_atomics::locked)?.grid(2).block(64).launch(&mut count)?;
        assert_eq!(count.to_vec()?, [128]);
    }
    Ok(())
}

#[test]
fn a_race_on_the_atomics_own_byte_is_still_reported() -> Result<()> {
    let (device, kernels) = open_checked()?;
    let mut bytes = device.zeros::<u8>(4)?;
    // SAFETY: the byte exists, and on the emulator a race only gives a report.
    unsafe { kernels.get(small_atomics::racing)?.grid(2).block(1).launch(&mut bytes) }?;
    assert_refused(bytes.to_vec(), "both accesses are at offset 1");
    Ok(())
}
