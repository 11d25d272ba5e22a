use conformance::{in_child_process, open};
use test_kernels::{line_of, printing};
use warpsmith::Result;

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
fn printing_does_not_limit_the_block() -> Result<()> {
    let (_device, kernels) = open()?;
    assert_eq!(kernels.get(printing::lines)?.best_block_size(0)?, 1024);
    Ok(())
}
