use conformance::open;
use test_kernels::raw;
use warpsmith::Result;

#[test]
fn pointers_and_assembly() -> Result<()> {
    let (device, kernels) = open()?;
    let (a, mut c, mut bits) =
        (device.upload(&[1.0, 2.0, 3.0])?, device.zeros(3)?, device.zeros(3)?);
    // SAFETY: each buffer has 3 elements.
    unsafe { kernels.get(raw::add)?.cover(3).launch(&a, &a, &mut c, 3) }?;
    assert_eq!(c.to_vec()?, [2.0, 4.0, 6.0]);
    kernels.get(raw::assembly)?.cover(3).launch(&mut bits)?;
    assert_eq!(bits.to_vec()?, [0, 1, 2].map(u32::reverse_bits));
    Ok(())
}

#[test]
fn a_write_that_only_a_neighbour_reads_is_kept() -> Result<()> {
    let (device, kernels) = open()?;
    let mut out = device.zeros(64)?;
    // SAFETY: one block of 64, with as many elements.
    unsafe { kernels.get(raw::neighbours)?.grid(1).block(64).launch(&mut out) }?;
    assert!(out.to_vec()?.into_iter().eq((2..=64).chain([1])));
    Ok(())
}

#[test]
fn a_function_pointer_from_one_kernel_can_be_called_by_another() -> Result<()> {
    let (device, kernels) = open()?;
    let (mut operation, mut out) = (device.zeros(1)?, device.zeros(1)?);
    for (index, expected) in [8, 49, 7_u32.reverse_bits()].into_iter().enumerate() {
        kernels.get(raw::choose_operation)?.cover(1).launch(index, &mut operation)?;
        // SAFETY: the other kernel has written the pointer.
        unsafe { kernels.get(raw::apply_operation)?.cover(1).launch(&operation, 7, &mut out) }?;
        assert_eq!(out.to_vec()?, [expected]);
    }
    Ok(())
}
