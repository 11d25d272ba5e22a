use conformance::{in_child_process, open};
use test_kernels::{floats_of, line_of, printing};
use warpsmith::Result;

use crate::random_values;

#[test]
fn lines_are_rusts_and_never_interleave() -> Result<()> {
    if let Some(printed) = in_child_process() {
        let mut lines: Vec<_> = printed.lines().filter(|line| line.starts_with("line ")).collect();
        lines.sort_unstable();
        let expected = (0..128_usize).map(|i| line_of!(format, i)).chain(["line a␀b".to_owned()]);
        assert_eq!(lines, expected.collect::<Vec<_>>());
        return Ok(());
    }
    let (device, kernels) = open()?;
    kernels.get(printing::lines)?.grid(2).block(64).launch()?;
    kernels.get(printing::pieces)?.grid(1).block(1).launch()?;
    device.synchronize()
}

#[test]
fn floats_are_rusts() -> Result<()> {
    let special = [0.0, -0.0, 0.125, 2.5, 9.9999, 1e16, 1e-40, 5e-324, f64::NAN, f64::INFINITY];
    let singles = [&special.map(|it| it as f32)[..], &random_values(22)].concat();
    let doubles = [&special[..], &random_values(22)].concat();
    if let Some(printed) = in_child_process() {
        let mut lines: Vec<_> = printed.lines().filter(|line| line.starts_with("line ")).collect();
        lines.sort_unstable();
        let expected = (0..32).map(|i| floats_of!(format, i, singles[i], doubles[i]));
        assert_eq!(lines, expected.collect::<Vec<_>>());
        return Ok(());
    }
    let (device, kernels) = open()?;
    let (singles, doubles) = (device.upload(&singles)?, device.upload(&doubles)?);
    kernels.get(printing::floats)?.grid(1).block(32).launch(&singles, &doubles)?;
    device.synchronize()
}

/// The driver takes ten seconds or more to compile that module of `core`.
#[test]
fn no_kernel_needs_the_float_formatting_of_core() {
    assert!(!conformance::ptx().contains("flt2dec"));
}

#[test]
fn printing_does_not_limit_the_block() -> Result<()> {
    let (_device, kernels) = open()?;
    assert_eq!(kernels.get(printing::lines)?.best_block_size(0)?, 1024);
    Ok(())
}
