use conformance::{assert_refused, in_child_process, open};
use test_kernels::agreement::{self, reads_in_a_panic};
use warpsmith::Result;

#[test]
fn a_float_that_decides_a_barrier_has_the_same_bits_in_every_thread() -> Result<()> {
    let (device, kernels) = open()?;
    macro_rules! check {
        ($($name:ident),*) => {$(
            let mut out = device.zeros(64)?;
            kernels.get(agreement::$name)?.grid(1).launch(0, &mut out)?;
            let out = out.to_vec()?;
            assert!(out.iter().all(|it| it[0] == out[0][0]), "{}: {out:x?}", stringify!($name));
        )*};
    }
    check!(quotient, root, narrowed, zeros, approximate);
    Ok(())
}

#[test]
fn a_panic_sees_shared_memory_as_its_phase_has_it() -> Result<()> {
    if in_child_process().is_some() {
        return Ok(());
    }
    let (device, kernels) = open()?;
    let (kernel, mut out) = (kernels.get(reads_in_a_panic)?, device.zeros(64)?);
    kernel.grid(1).launch(64, &mut out)?;
    assert_eq!(out.to_vec()?, [2; 64]);
    kernel.grid(1).launch(63, &mut out)?;
    assert_refused(device.synchronize(), "saw 1");
    Ok(())
}
