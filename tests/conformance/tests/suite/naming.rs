use conformance::{assert_refused, open};
use test_kernels::{gpu_kernels, naming};
use warpsmith::{Device, RawArg, Result};

/// As the first release wrote it from `gpu-kernels`. It must never be regenerated.
const STORED: &str = include_str!("../stored/manifest-1.ptx");

#[test]
fn each_name_and_instance_is_its_own_kernel() -> Result<()> {
    let (device, kernels) = open()?;
    let mut out = device.zeros(1)?;
    macro_rules! check {
        ($($kernel:expr => $answer:literal,)*) => {$(
            kernels.get($kernel)?.cover(1).launch(&mut out)?;
            assert_eq!(out.to_vec()?, [$answer]);
        )*};
    }
    check! {
        naming::left::twin => 1,
        naming::right::twin => 2,
        naming::größe => 3,
        naming::malloc => 4,
        naming::r#loop => 5,
        naming::sized::<u8, 3> => 3,
        naming::sized::<u64, 3> => 24,
        naming::sized::<u8, 5> => 5,
    }
    match kernels.get(naming::sized::<u64, 5>) {
        unlisted if cfg!(feature = "same-crate") => unlisted?.cover(1).launch(&mut out)?,
        unlisted => assert_refused(unlisted, "sized<u64,3>"),
    }
    Ok(())
}

#[test]
fn a_kernel_launches_by_its_bare_name_with_no_manifest() -> Result<()> {
    let device = Device::auto()?;
    let (manifest, bare) = STORED.split_once('\n').unwrap();
    assert!(manifest.starts_with("// warpsmith-manifest"));
    let (a, mut c, len) = (device.upload(&[1.5_f32, 2.0])?, device.zeros::<f32>(2)?, 2_u64);
    let len = || RawArg::value(&len);
    // SAFETY: the PTX is ours, and each slice is a pointer and its length.
    unsafe {
        let arguments =
            [RawArg::input(&a), len(), RawArg::input(&a), len(), RawArg::output(&mut c), len()];
        device.load_ptx(bare)?.get_raw("vec_add")?.cover(2).launch(&arguments, 0)?;
    }
    assert_eq!(c.to_vec()?, [3.0, 4.0]);
    Ok(())
}

#[test]
fn a_manifest_that_does_not_match_the_kernels_type_is_refused() -> Result<()> {
    let device = Device::auto()?;
    let changes = [
        (r#""kind":"disjoint""#, r#""kind":"slice""#),
        (r#""name":"u32""#, r#""name":"f32""#),
        (r#""is_unsafe":false"#, r#""is_unsafe":true"#),
    ];
    for (from, to) in changes {
        // SAFETY: nothing is launched.
        let kernels = unsafe { device.load_ptx(&STORED.replace(from, to)) }?;
        assert_refused(kernels.get(gpu_kernels::copy), "does not match");
    }
    Ok(())
}

#[test]
fn ptx_with_a_version_1_manifest_still_runs() -> Result<()> {
    let device = Device::auto()?;
    // SAFETY: it was compiled from `gpu-kernels`.
    let kernels = unsafe { device.load_ptx(STORED) }?;
    let (a, mut c) = (device.upload(&[1.0, 2.0, 3.0, 4.0])?, device.zeros(4)?);
    kernels.get(gpu_kernels::matmul::<f32>)?.grid(1).launch(
        a.view([2, 2])?,
        a.view([2, 2])?,
        c.view_mut([2, 2])?,
    )?;
    assert_eq!(c.to_vec()?, [7.0, 10.0, 15.0, 22.0]);
    kernels.get(gpu_kernels::vec_add)?.cover(4).launch(&a, a.slice(..3)?, &mut c)?;
    assert_refused(c.to_vec(), "the len is 3 but the index is 3");
    Ok(())
}
