use std::fmt::Debug;

use test_kernels::tensor::copies::{move_tile, prefixes};
use warpsmith::{Pod, Result, SharedLen};

use super::{assert_refused, open};

fn copy_prefixes<const N: usize>() -> Result<()> {
    let (device, kernels) = open()?;
    let values: Vec<[u8; N]> =
        (0..32).map(|t| std::array::from_fn(|at| (1 + t * 7 + at) as u8)).collect();
    let mut out = device.zeros(32)?;
    kernels.get(prefixes::<N>)?.grid(1).launch(&device.upload(&values)?, &mut out)?;
    for (thread, copied) in out.to_vec()?.into_iter().rev().enumerate() {
        let mut expected = values[thread];
        expected[thread % (N + 1)..].fill(0);
        assert_eq!(copied, expected);
    }
    Ok(())
}

#[test]
fn a_short_copy_ends_in_zeros() -> Result<()> {
    copy_prefixes::<4>()?;
    copy_prefixes::<8>()?;
    copy_prefixes::<16>()
}

/// The matrices are 23×141 and 23×144, in buffers of 24×160.
fn move_tiles<T: Pod + From<u8> + PartialEq + Debug, const R: usize, const C: usize>() -> Result<()>
{
    let (device, kernels) = open()?;
    let mut random = fastrand::Rng::with_seed(2);
    let values: Vec<T> = (0..24 * 160).map(|_| random.u8(2..).into()).collect();
    let from = device.upload(&values)?;
    let index = |[top, left]: [i32; 2], at: usize, width| {
        let (row, column) = (top + (at / C) as i32, left + (at % C) as i32);
        ((0..23).contains(&row) && (0..width).contains(&column))
            .then(|| (row * 160 + column) as usize)
    };
    for places in
        [[[1, 16], [2, 0]], [[-2, -16], [21, 128]], [[21, 128], [0, 32]], [[99, 0], [0, 160]]]
    {
        let mut stored = vec![T::from(1); values.len()];
        let (mut to, mut list) = (device.upload(&stored)?, device.zeros(R * C)?);
        let (source, target) = (
            from.view([24, 160])?.window([0..23, 0..141])?,
            to.view_mut([24, 160])?.window([0..23, 0..144])?,
        );
        // SAFETY: one block and one landing; the columns are multiples of 16, and no store's place is negative.
        unsafe {
            kernels.get(move_tile::<T, R, C>)?.grid(1).launch(
                source,
                target,
                places,
                &mut list,
                SharedLen(1),
            )
        }?;

        let tile: Vec<T> = (0..R * C)
            .map(|at| index(places[0], at, 141).map_or(0.into(), |at| values[at]))
            .collect();
        assert_eq!(list.to_vec()?, tile, "the load of {R}×{C} at {places:?}");
        for (at, value) in tile.into_iter().enumerate() {
            index(places[1], at, 144).inspect(|&at| stored[at] = value);
        }
        let wrong =
            to.to_vec()?.into_iter().zip(stored).position(|(found, expected)| found != expected);
        assert_eq!(
            wrong.map(|at| [at / 160, at % 160]),
            None,
            "the store of {R}×{C} at {places:?}"
        );
    }
    Ok(())
}

#[test]
fn swizzled_tiles_move_and_are_clipped() -> Result<()> {
    move_tiles::<u8, 16, 32>()?;
    move_tiles::<u16, 11, 32>()?;
    move_tiles::<u32, 20, 32>()
}

#[test]
fn plain_tiles_move_and_are_clipped() -> Result<()> {
    move_tiles::<u64, 5, 6>()?;
    move_tiles::<u16, 3, 128>()
}

#[test]
fn a_matrix_that_the_engine_cannot_reach_is_refused() -> Result<()> {
    let (device, kernels) = open()?;
    let (from, mut to, mut list) = (device.zeros::<u8>(64)?, device.zeros(64)?, device.zeros(1)?);
    let kernel = kernels.get(move_tile::<u8, 16, 32>)?;
    for (source, width, complaint) in [
        (
            from.view([2, 32])?.window([0..2, 3..32])?,
            32,
            "`from` must start at a multiple of 16 bytes, but starts 3 past",
        ),
        (from.view([8, 8])?, 32, "multiple of 16 bytes apart, below 2^40, but they are 8 apart"),
        (from.view([2, 32])?.window([0..0, 0..32])?, 32, "has the shape [0, 32]"),
        (
            from.view([2, 32])?,
            31,
            "`to` must have rows of a multiple of 16 bytes, but they have 31",
        ),
    ] {
        let target = to.view_mut([2, 32])?.window([0..2, 0..width])?;
        // SAFETY: one block and one landing, at the origin.
        let launched =
            unsafe { kernel.grid(1).launch(source, target, [[0; 2]; 2], &mut list, SharedLen(1)) };
        assert_refused(launched, complaint);
    }
    Ok(())
}
