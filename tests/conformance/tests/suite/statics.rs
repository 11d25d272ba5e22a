use conformance::open;
use test_kernels::statics::{self, HITS, LAST, UNUSED, WEIGHTS};
use warpsmith::Result;

#[test]
fn the_host_sets_and_reads_constants_and_globals() -> Result<()> {
    let (device, kernels) = open()?;
    let (weigh, mut out) = (kernels.get(statics::weigh)?, device.zeros(5)?);
    weigh.cover(5).launch(&mut out)?;
    assert_eq!(out.to_vec()?, [1, 2, 3, 4, 1]);
    assert_eq!(
        (kernels.read(&HITS)?, kernels.read(&LAST)?, kernels.read(&UNUSED)?),
        ([103, 202], [7, 8], 0.5)
    );

    kernels.set(&WEIGHTS, &[9, 8, 7, 6])?;
    kernels.set(&HITS, &[0, 0])?;
    weigh.cover(5).launch(&mut out)?;
    assert_eq!((out.to_vec()?, kernels.read(&HITS)?), (vec![9, 8, 7, 6, 9], [3, 2]));
    Ok(())
}

#[test]
#[cfg(not(feature = "same-crate"))]
fn kernels_share_a_plain_static() -> Result<()> {
    let (device, kernels) = open()?;
    let mut out = device.zeros(1)?;
    kernels.get(statics::note_call)?.grid(3).launch()?;
    kernels.get(statics::count_calls)?.cover(1).launch(&mut out)?;
    assert_eq!(out.to_vec()?, [3]);
    Ok(())
}
