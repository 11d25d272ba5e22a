use conformance::{assert_refused, open};
use test_kernels::shapes::*;
use warpsmith::Result;

fn indices<const D: usize>(shape: [usize; D]) -> impl Iterator<Item = [usize; D]> {
    let index = move |flat: usize| {
        std::array::from_fn(|axis| flat / shape[axis + 1..].iter().product::<usize>() % shape[axis])
    };
    (0..shape.iter().product()).map(index)
}

fn check_rank<const D: usize>(shape: [usize; D]) -> Result<()> {
    let (device, kernels) = open()?;
    let input = Vec::from_iter(indices(shape).zip(0..).map(|(_, flat)| flat << 48));
    let expected = Vec::from_iter(indices(shape).zip(&input).map(|(index, it)| it + code(&index)));
    for (grid, block) in [((1, 1, 1), (1, 1, 1)), ((2, 1, 3), (2, 2, 2)), ((1, 1, 40), (8, 4, 2))] {
        let mut out = device.zeros(input.len())?;
        let kernel = kernels.get(any_rank::<D>)?;
        kernel
            .grid(grid)
            .block(block)
            .launch(device.upload(&input)?.view(shape)?, out.view_mut(shape)?)?;
        assert_eq!(out.to_vec()?, expected);
    }
    Ok(())
}

#[test]
fn each_element_of_any_rank_has_one_thread() -> Result<()> {
    check_rank([13])?;
    check_rank([3, 5, 2, 7])?;
    check_rank([3, 0, 2, 7])?;
    check_rank([2, 1, 3, 1, 2, 2, 1, 3, 2])
}

#[test]
fn an_index_outside_a_middle_axis_panics() -> Result<()> {
    let (device, kernels) = open()?;
    let (input, mut out) = (device.zeros(8)?, device.zeros(12)?);
    kernels
        .get(any_rank::<4>)?
        .cover(1)
        .launch(input.view([2, 2, 2, 1])?, out.view_mut([2, 2, 3, 1])?)?;
    assert_refused(out.to_vec(), "the len of axis 2 is 2 but the index is 2");
    Ok(())
}

#[test]
fn a_thread_has_its_element_of_each_plane() -> Result<()> {
    let (device, kernels) = open()?;
    let (mut line, mut image) =
        (device.upload(&[10, 20, 30, 40, 50, 60])?, device.upload(&Vec::from_iter(0..60))?);
    let kernel = kernels.get(planes)?;
    let inner = image.view_mut([3, 4, 5])?.window([0..3, 1..4, 1..5])?;
    kernel.grid((1, 2)).block(2).launch(line.view_mut([2, 3])?, inner)?;
    assert_eq!(line.to_vec()?, [40, 51, 62, 10, 20, 30]);
    let expected = indices([3, 4, 5]).zip(0..).map(|([plane, row, column], flat)| match plane {
        _ if row == 0 || column == 0 => flat,
        2 => flat - 40 + code(&[row - 1, column - 1]),
        _ => flat + 20,
    });
    assert_eq!(image.to_vec()?, Vec::from_iter(expected));
    let launch = kernel.cover(1).launch(line.view_mut([3, 2])?, image.view_mut([3, 4, 5])?);
    assert_refused(launch, "`line` must have 2 planes, but has the shape [3, 2]");
    Ok(())
}

fn check_neighbours<T: warpsmith::Pod, const N: usize>() -> Result<()> {
    let (device, kernels) = open()?;
    let (values, shape) = (crate::random_values::<T>(5 * 19), [5, 19]);
    let mut out = device.uninit(values.len())?;
    kernels
        .get(neighbours::<T, N>)?
        .cover((19, 5))
        .launch(device.upload(&values)?.view(shape)?, out.view_mut(shape)?)?;
    let run = |[row, column]: [usize; 2]| -> [T; N] {
        std::array::from_fn(|k| {
            values[row * 19..][..19].get(column + k).copied().unwrap_or(T::zeroed())
        })
    };
    assert_eq!(
        crate::bytes(&out.to_vec()?),
        crate::bytes(&Vec::from_iter(indices(shape).map(run)))
    );
    Ok(())
}

#[test]
fn a_wide_load_works_at_any_address_and_stops_at_the_end_of_its_row() -> Result<()> {
    check_neighbours::<f32, 4>().and(check_neighbours::<u8, 8>()).and(check_neighbours::<u16, 3>())
}

#[test]
fn a_tile_in_fragments_is_written_whole() -> Result<()> {
    let (device, kernels) = open()?;
    for way in 0..3 {
        let mut out = device.filled([99; 2], 21 * 37)?;
        kernels.get(fragments)?.grid(1).launch(out.view_mut([21, 37])?, way)?;
        assert_eq!(out.to_vec()?, Vec::from_iter(indices([21, 37])), "{way}");
    }
    Ok(())
}

#[test]
fn asking_for_another_threads_element_panics() -> Result<()> {
    let (device, kernels) = open()?;
    let (mut tile, mut row) = (device.zeros(9)?, device.zeros(9)?);
    for (in_tile, message) in [
        (true, "element [1, 2] of the tile belongs to thread 10"),
        (false, "element 70 belongs to thread 6"),
    ] {
        kernels.get(foreign_element)?.grid(1).launch(
            tile.view_mut([3, 3])?,
            row.view_mut([1, 9])?,
            in_tile,
        )?;
        assert_refused(device.synchronize(), message);
    }
    Ok(())
}

#[test]
fn cells_and_atomics_of_rows_index_by_row_and_column() -> Result<()> {
    let (device, kernels) = open()?;
    let (values, mut out, mut expected) = (crate::random(500), device.zeros(1)?, [[[0]; 3]; 4]);
    kernels.get(shared_rows)?.grid(1).launch(&device.upload(&values)?, &mut out)?;
    values.iter().for_each(|&value| expected[value as usize % 4][value as usize / 4 % 3][0] += 1);
    assert_eq!(out.to_vec()?, [expected]);
    Ok(())
}
