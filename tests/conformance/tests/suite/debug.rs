//! The suite's kernels as a debug build, which must also accept all of them.

use conformance::{assert_refused, open, open_debug};
use test_kernels::panics::{self, EXACT};
use warpsmith::Result;

#[test]
fn it_checks_overflow_and_assertions_and_formats_every_operand() -> Result<()> {
    let (device, kernels) = open_debug()?;
    let (data, mut out) = (device.upload(&[1, 2, 3])?, device.zeros(1)?);
    let cases = [
        (0, "index out of bounds: the len is 3 but the index is 7"),
        (EXACT, "7 then Opaque(7)"),
        (EXACT + 1, "lost: Opaque(7)"),
        (EXACT + 2, "attempt to subtract with overflow"),
        (EXACT + 3, "assertion failed: x < 3"),
        (EXACT + 4, &format!("{:+08.2?}|{:#x?}|{:*>7?}", (7.0_f32 / 3.0, 7), Some(210), 7)),
    ];
    for (case, message) in cases {
        kernels.get(panics::failing)?.grid(1).block(1).launch(case, 7, &data, &mut out)?;
        assert_refused(device.synchronize(), message);
    }
    Ok(())
}

#[test]
fn a_release_build_does_not() -> Result<()> {
    let (device, kernels) = open()?;
    let (data, mut out) = (device.zeros(3)?, device.zeros(1)?);
    for (case, expected) in [(EXACT + 2, u32::MAX), (EXACT + 3, 0)] {
        kernels.get(panics::failing)?.grid(1).block(1).launch(case, 7, &data, &mut out)?;
        assert_eq!(out.to_vec()?, [expected]);
    }
    Ok(())
}
