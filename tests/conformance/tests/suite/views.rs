use conformance::{assert_refused, open};
use test_kernels::views::{self, mark};
use warpsmith::{Buffer, Device, Pod, Result};
use warpsmith_device::{Block, Grid, Thread, Warp};

use crate::{bytes, random, random_values};

type Shape = ([u32; 3], [u32; 3]);

/// Grids and blocks that are too small, too large, and of more dimensions than the view.
const SHAPES: [Shape; 6] = [
    ([1, 1, 1], [32, 1, 1]),
    ([9, 1, 1], [256, 1, 1]),
    ([2, 3, 1], [16, 4, 1]),
    ([2, 2, 3], [4, 4, 2]),
    ([1, 5, 1], [1, 1, 64]),
    ([3, 1, 2], [5, 3, 1]),
];

/// Under each shape, checks that a launch turns zeros into `expected`.
fn under_every_shape(
    device: &Device,
    whole_warps: bool,
    expected: &[u32],
    launch: impl Fn(Shape, &mut Buffer<u32>) -> Result<()>,
) -> Result<()> {
    for shape @ (_, block) in SHAPES {
        let mut out = device.zeros(expected.len())?;
        if whole_warps && block.iter().product::<u32>() % 32 != 0 {
            assert_refused(launch(shape, &mut out), "32");
        } else {
            launch(shape, &mut out)?;
            assert_eq!(out.to_vec()?, expected, "{shape:?}");
        }
    }
    Ok(())
}

#[test]
fn one_dimension() -> Result<()> {
    let (device, kernels) = open()?;
    for len in [0, 1, 511] {
        let expected: Vec<_> = (0..len).map(|i| mark(&[i])).collect();
        under_every_shape(&device, false, &expected, |(g, b), out| {
            kernels.get(views::linear)?.grid(g).block(b).launch(out)
        })?;
        under_every_shape(&device, true, &expected, |(g, b), out| {
            kernels.get(views::per_group::<Warp>)?.grid(g).block(b).launch(out)
        })?;
        under_every_shape(&device, false, &expected, |(g, b), out| {
            kernels.get(views::per_group::<Block>)?.grid(g).block(b).launch(out)
        })?;
    }
    Ok(())
}

#[test]
fn strides() -> Result<()> {
    let (device, kernels) = open()?;
    let expected: Vec<_> = (0..500).map(|i| if i % 7 == 2 { mark(&[i / 7]) } else { 0 }).collect();
    under_every_shape(&device, false, &expected, |(g, b), out| {
        kernels.get(views::strided)?.grid(g).block(b).launch(out.slice_mut(2..)?.step_by_mut(7)?)
    })
}

#[test]
fn chunks_with_every_tail() -> Result<()> {
    let (device, kernels) = open()?;
    let kernel = kernels.get(views::chunks)?;
    for len in [0, 1, 202, 203, 204] {
        let (data, mut expected) = (random(len), random(len));
        let input = device.upload(&data)?;
        expected.extend([0; 4]);
        under_every_shape(&device, false, &expected, |(g, b), out| {
            kernel.grid(g).block(b).launch(&input, out.slice_mut(..len)?)
        })?;
    }
    let (input, mut out) = (device.zeros(9)?, device.zeros(8)?);
    assert_refused(kernel.cover(2).launch(input.slice(1..)?, &mut out), "16");
    Ok(())
}

#[test]
fn the_interior_of_a_matrix() -> Result<()> {
    let (device, kernels) = open()?;
    let (rows, columns) = (13, 47);
    let inside = |r, c| (1..rows - 1).contains(&r) && (2..columns - 1).contains(&c);
    let cells = (0..rows).flat_map(|r| (0..columns).map(move |c| (r, c)));
    let expected: Vec<_> =
        cells.map(|(r, c)| if inside(r, c) { mark(&[r - 1, c - 2]) } else { 0 }).collect();
    macro_rules! check {
        ($($kernel:expr, $whole_warps:literal;)*) => {$(
            under_every_shape(&device, $whole_warps, &expected, |(g, b), out| {
                let interior = out.view_mut([rows, columns])?.window([1..rows - 1, 2..columns - 1])?;
                kernels.get($kernel)?.grid(g).block(b).launch(interior)
            })?;
        )*};
    }
    check! {
        views::plane, false;
        views::rows_per_thread, false;
        views::rows_per_warp, true;
        views::tiles::<Thread>, false;
        views::tiles::<Warp>, true;
        views::tiles::<Block>, false;
        views::tiles::<Grid>, false;
        views::tiles_by_index, false;
    }
    Ok(())
}

#[test]
fn three_dimensions() -> Result<()> {
    let (device, kernels) = open()?;
    let (shape, data) = ([5, 9, 11], random(5 * 9 * 11));
    let input = device.upload(&data)?;
    under_every_shape(&device, false, &data, |(g, b), out| {
        kernels
            .get(views::volume)?
            .grid(g)
            .block(b)
            .launch(input.view(shape)?, out.view_mut(shape)?)
    })?;

    let mut out = device.zeros(data.len())?;
    kernels
        .get(views::volume)?
        .cover(1)
        .launch(input.view(shape)?.window([0..5, 0..8, 0..11])?, out.view_mut(shape)?)?;
    assert_refused(device.synchronize(), "the len of axis 1 is 8 but the index is 8");
    Ok(())
}

#[test]
fn views_that_would_overlap_or_overrun_are_refused() -> Result<()> {
    let device = Device::auto()?;
    let mut buffer = device.zeros::<u32>(100)?;
    assert!(buffer.as_slice_mut().view_strided_mut([10, 10], [10, 1]).is_ok());
    assert!(buffer.as_slice_mut().view_strided_mut([10, 10], [9, 1]).is_err());
    assert!(buffer.as_slice_mut().step_by_mut(0).is_err());
    assert!(buffer.view_mut([1 << 32, 1 << 32]).is_err());
    assert!(device.offsets(&[0, 5, 4, 9]).is_err());
    assert!(buffer.segments_mut(&device.offsets(&[0, 101])?).is_err());
    Ok(())
}

#[test]
fn segments() -> Result<()> {
    let (device, kernels) = open()?;
    let table = [2_usize, 2, 3, 100, 100, 390];
    let (offsets, input) =
        (device.offsets(&table)?, device.upload(&(0..400).collect::<Vec<u32>>())?);
    let segment_of = |i| table.windows(2).position(|ends| (ends[0]..ends[1]).contains(&i));
    let expected: Vec<_> = (0..400).map(|i| segment_of(i).map_or(0, |s| (i + s) as u32)).collect();
    under_every_shape(&device, false, &expected, |(g, b), out| {
        kernels
            .get(views::segments)?
            .grid(g)
            .block(b)
            .launch(input.segments(&offsets)?, out.segments_mut(&offsets)?)
    })
}

#[test]
fn rows_and_columns() -> Result<()> {
    let (device, kernels) = open()?;
    let (a, b, mut c) = (
        device.upload(&[1, 2, 3, 4, 5, 6])?,
        device.upload(&[7, 8, 9, 10, 11, 12])?,
        device.zeros(4)?,
    );
    kernels.get(views::product)?.cover((2, 2)).launch(
        a.view([2, 3])?,
        b.view([3, 2])?,
        c.view_mut([2, 2])?,
    )?;
    assert_eq!(c.to_vec()?, [58, 64, 139, 154]);
    Ok(())
}

#[test]
fn a_single_value_has_one_writer() -> Result<()> {
    let (device, kernels) = open()?;
    let (input, mut out) = (device.upload(&[5])?, device.zeros(1)?);
    for (grid, block) in SHAPES {
        kernels.get(views::single)?.grid(grid).block(block).launch(&input, &mut out)?;
    }
    assert_eq!(out.to_vec()?, [5 * SHAPES.len() as u64]);
    assert_refused(kernels.get(views::single)?.cover(1).launch(&input, &mut device.zeros(0)?), "1");
    Ok(())
}

#[test]
fn cells_of_every_width_scatter() -> Result<()> {
    fn check<T: Pod>(device: &Device, kernels: &conformance::Module) -> Result<()> {
        let (mut data, places) =
            (random_values::<T>(300), device.upload(&(0..300).rev().collect::<Vec<u32>>())?);
        let (mut from, mut to) = (device.upload(&data)?, device.zeros(300)?);
        kernels.get(views::scatter::<T>)?.grid(1).launch(&places, &mut from, &mut to)?;
        data.reverse();
        assert_eq!(bytes(&to.to_vec()?), bytes(&data));
        Ok(())
    }
    let (device, kernels) = open()?;
    let checks =
        [check::<u8>, check::<u16>, check::<f32>, check::<u64>, check::<[u16; 3]>, check::<u128>];
    checks.into_iter().try_for_each(|check| check(&device, &kernels))
}
