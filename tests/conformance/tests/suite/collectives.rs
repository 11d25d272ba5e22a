use conformance::{Module, assert_refused, open};
use test_kernels::collectives::{self, Affine, compose};
use warpsmith::{Device, Pod, Result};

use crate::{bytes, random, random_values};

#[test]
fn shuffles_move_values_of_any_size() -> Result<()> {
    fn check<T: Pod>(device: &Device, kernels: &Module) -> Result<()> {
        let (data, mut out) = (random_values::<T>(64), device.zeros(64)?);
        kernels
            .get(collectives::shuffles::<T>)?
            .grid(1)
            .block((8, 8))
            .launch(&device.upload(&data)?, &mut out)?;
        let sources = |lane: usize| {
            [
                (lane * 7 + 3) % 32,
                lane.checked_sub(3).unwrap_or(lane),
                if lane < 27 { lane + 5 } else { lane },
                lane ^ 9,
            ]
        };
        let expected: Vec<_> =
            (0..64).map(|i| sources(i % 32).map(|lane| data[i / 32 * 32 + lane])).collect();
        assert_eq!(bytes(&out.to_vec()?), bytes(&expected));
        Ok(())
    }
    let (device, kernels) = open()?;
    [check::<u8>, check::<f32>, check::<u64>, check::<[u8; 7]>, check::<[u32; 5]>]
        .into_iter()
        .try_for_each(|check| check(&device, &kernels))
}

#[test]
fn votes_and_matches() -> Result<()> {
    let (device, kernels) = open()?;
    // Warps that are all odd, all even, and different only in their high words.
    let data: Vec<u64> =
        (0..96).map(|i| [7, i % 3 * 2, (i % 5) << 40 | (i % 2)][i as usize / 32]).collect();
    let (kernel, input, mut out) =
        (kernels.get(collectives::votes)?, device.upload(&data)?, device.zeros(96)?);
    kernel.grid(1).block(96).launch(&input, &mut out)?;
    let expected = (0..96).map(|i| {
        let mask = |test: &dyn Fn(u64) -> bool| {
            (0..32).map(|lane| u32::from(test(data[i / 32 * 32 + lane])) << lane).sum::<u32>()
        };
        let (odd, same) = (mask(&|x| x % 2 == 1), mask(&|x| x == data[i]));
        [(odd == !0).into(), (odd != 0).into(), odd, same, (same == !0).into()]
    });
    assert_eq!(out.to_vec()?, expected.collect::<Vec<_>>());
    assert_refused(kernel.grid(1).block(48).launch(&input, &mut out), "32");
    Ok(())
}

#[test]
fn reductions_and_scans_keep_the_order() -> Result<()> {
    let (device, kernels) = open()?;
    for size in [32, 96, 1024] {
        // Odd factors, so that a long product does not become zero.
        let data: Vec<Affine> =
            random_values::<Affine>(2 * size).into_iter().map(|[a, b]| [a | 1, b]).collect();
        let mut out = device.zeros(data.len())?;
        kernels
            .get(collectives::folds)?
            .grid(2)
            .block(size)
            .launch(&device.upload(&data)?, &mut out)?;
        let fold = |from, to| data[from..to].iter().copied().fold([1, 0], compose);
        let expected = (0..data.len()).map(|i| {
            let (warp, block) = (i / 32 * 32, i / size * size);
            [
                fold(warp, warp + 32),
                fold(warp, i + 1),
                fold(block, block + size),
                fold(block, i + 1),
                compose([3, 4], fold(block, i)),
                data[block],
            ]
        });
        assert!(out.to_vec()?.into_iter().eq(expected), "blocks of {size}");
    }
    Ok(())
}

#[test]
fn barriers_that_vote() -> Result<()> {
    let (device, kernels) = open()?;
    let mut out = device.zeros(70)?;
    for (limit, expected) in [(0, [0, 0, 0]), (33, [0, 1, 33]), (70, [1, 1, 70])] {
        kernels.get(collectives::voting_barriers)?.grid(1).block(70).launch(limit, &mut out)?;
        assert_eq!(out.to_vec()?, [expected; 70]);
    }
    Ok(())
}

#[test]
fn groups_of_active_lanes() -> Result<()> {
    let (device, kernels) = open()?;
    let (mut data, mut count, mut out) = (random(1000), device.zeros(1)?, device.zeros(1000)?);
    kernels.get(collectives::compact)?.grid(2).block(77).launch(
        &device.upload(&data)?,
        &mut count,
        &mut out,
    )?;
    let mut kept = out.slice(..count.to_vec()?[0] as usize)?.to_vec()?;
    data.retain(|value| value % 2 == 1);
    data.sort_unstable();
    kept.sort_unstable();
    assert_eq!(kept, data);
    Ok(())
}

#[test]
fn a_grid_barrier_over_all_resident_blocks() -> Result<()> {
    let (device, kernels) = open()?;
    let kernel = kernels.get(collectives::rotate_grid)?;
    let blocks = kernel.resident_blocks(256, 0)?;
    let mut data = random(blocks as usize * 256);
    let mut values = device.upload(&data)?;
    for rounds in [2, 1] {
        kernel.grid(blocks).launch(rounds, &mut values)?;
    }
    data.rotate_left(3 * 256);
    assert!(values.to_vec()? == data);
    assert_refused(kernel.grid(blocks + 1).launch(1, &mut values), "blocks");
    Ok(())
}

#[test]
fn a_grid_loops_until_no_thread_votes() -> Result<()> {
    let (device, kernels) = open()?;
    let (mut values, mut rounds) =
        (device.upload(&(0..24).collect::<Vec<u32>>())?, device.zeros(1)?);
    kernels.get(collectives::converge)?.grid(3).block(8).launch(&mut values, &mut rounds)?;
    assert_eq!((values.to_vec()?, rounds.to_vec()?), (vec![23; 24], vec![23]));
    Ok(())
}

#[test]
fn whatever_counts_on_whole_warps_gets_them() -> Result<()> {
    let (device, kernels) = open()?;
    let mut out = device.zeros(1)?;
    assert_refused(
        kernels.get(collectives::only_matches)?.grid(2).block(48).launch(&mut out),
        "32",
    );
    assert_refused(
        kernels.get(collectives::group_under_rank)?.grid(2).block(48).launch(&mut out),
        "32",
    );
    Ok(())
}
