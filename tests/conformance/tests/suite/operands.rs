use conformance::{open, open_debug};
use test_kernels::operands::{self, join};
use warpsmith::Result;

#[test]
fn an_operator_gets_only_adjacent_ranges_in_rank_order() -> Result<()> {
    let total = |start: u32, end: u32| (start..end).map(|at| [at, at + 1]).reduce(join).unwrap();
    for (device, kernels) in [open()?, open_debug()?] {
        for (x, y, z) in [(32, 1, 1), (64, 1, 1), (24, 4, 1), (5, 8, 4), (32, 32, 1)] {
            let size = x * y * z;
            let mut out = device.zeros(size as usize)?;
            kernels.get(operands::ranges)?.grid(1).block((x, y, z)).launch(&mut out)?;
            // The thread of rank 0 has the range `1..2`.
            let expected = (1..=size).map(|own| {
                let warp = own - (own - 1) % 32;
                let in_block = [total(1, size + 1), total(1, own + 1), total(0, own)];
                [
                    total(warp, warp + 32),
                    total(warp, own + 1),
                    in_block[0],
                    in_block[1],
                    in_block[2],
                ]
            });
            assert_eq!(out.to_vec()?, expected.collect::<Vec<_>>());
        }
    }
    Ok(())
}

#[test]
fn a_reduction_keeps_its_operator_and_its_result_uniform() -> Result<()> {
    let (device, kernels) = open()?;
    let mut out = device.zeros(3)?;
    kernels.get(operands::uniform::<1>)?.grid(1).block(64).launch([1], out.slice_mut(..1)?)?;
    kernels.get(operands::uniform::<2>)?.grid(1).block(64).launch([2; 2], out.slice_mut(1..2)?)?;
    kernels.get(operands::uniform::<5>)?.grid(1).block(64).launch([5; 5], out.slice_mut(2..)?)?;
    assert_eq!(out.to_vec()?, [1, 2, 5].map(|value| value * 32 * 64));
    Ok(())
}
