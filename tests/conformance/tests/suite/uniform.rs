use conformance::open;
use test_kernels::uniform::{self, *};
use warpsmith::Result;

use crate::random;

#[test]
fn conditions_that_all_threads_agree_on() -> Result<()> {
    let (device, kernels) = open()?;
    let data: Vec<u32> = (0..100).map(|i| i % 4 + 1).collect();
    let (input, mut out) = (device.upload(&data)?, device.zeros(192)?);
    // With `n` = 3, the result in each warp of three blocks.
    macro_rules! check {
        ($($name:ident $warps:expr,)*) => {$(
            kernels.get(uniform::$name)?.grid(3).launch(3, &input, &mut out)?;
            let warps: [u32; 6] = $warps;
            assert_eq!(out.to_vec()?, warps.map(|result| [result; 32]).as_flattened(), stringify!($name));
        )*};
    }
    check! {
        on_block_index [0, 0, 64, 64, 0, 0],
        on_parameter [128; 6],
        on_length [64; 6],
        loop_to_parameter [192; 6],
        loop_to_loaded_length [64, 64, 128, 128, 192, 192],
        loop_over_slice [384; 6],
        loop_in_chunks [250; 6],
        loop_by_steps [192; 6],
        loop_over_array [512; 6],
        loop_over_chosen_array [512; 6],
        loop_over_local_array [288; 6],
        loop_over_either_array [320; 6],
        loop_over_local_adaptors [1088; 6],
        on_local_element [192; 6],
        loop_over_listed_arrays [192; 6],
        loop_to_constant [192; 6],
        loop_to_table_entry [128, 128, 0, 0, 320, 320],
        early_return [64, 64, 64, 64, 7, 7],
        break_and_continue [128; 6],
        on_float_math [64; 6],
        on_match [64, 64, 128, 128, 0, 0],
        through_calls [64; 6],
        through_trait_object [64; 6],
        after_strided_loop [250; 6],
        after_divergent_loop [96; 6],
        after_divergent_branch [6; 6],
        after_checks [192; 6],
        after_printing [192; 6],
        on_reduce [256; 6],
        on_vote [2; 6],
        on_count [64; 6],
        on_broadcast [128; 6],
        on_shared_read [128; 6],
        tree_with_cells [64; 6],
        on_warp_index [0, 32, 0, 32, 0, 32],
        on_first_warp [32, 0, 32, 0, 32, 0],
        on_declared_x [0, 32, 0, 32, 0, 32],
        on_global_warp [32, 64, 96, 128, 32, 64],
        on_warp_vote [0, 32, 0, 32, 0, 32],
        on_warp_shuffle [32, 96, 32, 96, 32, 96],
        on_warp_reduce [64; 6],
        over_ballot [3; 6],
    }
    Ok(())
}

#[test]
fn a_row_of_a_declared_block_is_a_warp() -> Result<()> {
    let (device, kernels) = open()?;
    let (lengths, mut out) = (device.upload(&[0, 1, 0, 2])?, device.zeros(64)?);
    kernels.get(uniform::on_row_and_struct)?.grid(1).launch(
        Settings { rounds: [1, 3, 0] },
        lengths.view([2, 2])?,
        &mut out,
    )?;
    assert_eq!(out.to_vec()?, [[64; 32], [160; 32]].as_flattened());
    Ok(())
}

#[test]
fn layer_norm_with_a_warp_for_each_row() -> Result<()> {
    let (device, kernels) = open()?;
    let (shape, data) =
        ([11, 75], random(11 * 75).iter().map(|&x| x as f32 / 1e9).collect::<Vec<_>>());
    let mut out = device.zeros(data.len())?;
    kernels
        .get(uniform::layer_norm)?
        .grid(2)
        .block(64)
        .launch(device.upload(&data)?.view(shape)?, out.view_mut(shape)?)?;
    for (row, out) in data.chunks(75).zip(out.to_vec()?.chunks(75)) {
        let mean = row.iter().sum::<f32>() / 75.0;
        let spread = (row.iter().map(|x| (x - mean).powi(2)).sum::<f32>() / 75.0 + 1e-5).sqrt();
        assert!(row.iter().zip(out).all(|(x, y)| ((x - mean) / spread - y).abs() < 1e-5));
    }
    Ok(())
}

#[test]
fn partial_sums_through_global_memory() -> Result<()> {
    let (device, kernels) = open()?;
    let (values, mut partial, mut total) =
        (device.upload(&(0..5000).collect::<Vec<u32>>())?, device.zeros(24)?, device.zeros(1)?);
    kernels.get(uniform::through_global_memory)?.grid(3).launch(
        &values,
        &mut partial,
        &mut total,
    )?;
    assert_eq!(total.to_vec()?, [12_497_500]);
    Ok(())
}

#[test]
fn all_threads_may_swap_two_arrays() -> Result<()> {
    let (device, kernels) = open()?;
    let mut out = device.zeros(64)?;
    kernels.get(uniform::double_buffered)?.grid(1).launch(&mut out)?;
    assert!(out.to_vec()?.into_iter().eq((0..64).map(|i| i * (i + 1) / 2)));
    Ok(())
}

#[test]
fn a_warp_loops_to_its_segments_length() -> Result<()> {
    let (device, kernels) = open()?;
    let (offsets, ones, mut out) =
        (device.offsets(&[0, 0, 5, 105, 137])?, device.upload(&[1; 137])?, device.zeros(4)?);
    kernels
        .get(uniform::segment_sums)?
        .grid(1)
        .block(96)
        .launch(ones.segments(&offsets)?, &mut out)?;
    assert_eq!(out.to_vec()?, [0, 5, 100, 32]);
    Ok(())
}

#[test]
fn a_field_beside_an_indexed_array_is_uniform() -> Result<()> {
    let (device, kernels) = open()?;
    let mut out = device.zeros(32)?;
    kernels.get(field_beside_an_array)?.grid(1).launch(2, &device.upload(&[1, 2, 4])?, &mut out)?;
    let sum = |lane: u32, k: u32| {
        3 * (lane + if k < 2 { k + lane } else { 1 }) + u32::from(k == lane % 8) * 32 * 7
    };
    assert_eq!(
        out.to_vec()?,
        Vec::from_iter((0..32).map(|lane| std::array::from_fn(|k| sum(lane, k as u32))))
    );
    Ok(())
}

#[test]
fn a_block_leaves_a_stride_that_it_divides_together() -> Result<()> {
    let (device, kernels) = open()?;
    let (mut out, below) = (device.zeros(1)?, |len: usize| (0..len).sum::<usize>());
    kernels.get(strides_that_the_block_divides::<64>)?.grid(1).launch(&mut out)?;
    assert_eq!(out.to_vec()?, [[384, 128, 192].map(below)]);
    kernels.get(strides_that_the_block_divides::<96>)?.grid(1).launch(&mut out)?;
    assert_eq!(out.to_vec()?, [[384, 192, 192].map(below)]);
    Ok(())
}

#[test]
fn a_warp_leaves_a_padded_stride_together() -> Result<()> {
    let (device, kernels) = open()?;
    let (values, mut totals) = (device.upload(&Vec::from_iter(0..1001))?, device.zeros(4)?);
    kernels.get(strides_padded_to_warps)?.grid(3).block((24, 4)).launch(
        &values,
        1024,
        &mut totals,
    )?;
    assert_eq!(totals.to_vec()?, [500_500; 4]);
    Ok(())
}

#[test]
fn threads_leave_their_own_slices_of_one_length_together() -> Result<()> {
    let (device, kernels) = open()?;
    let (values, mut out) = (device.upload(&Vec::from_iter(0..160))?, device.zeros(1)?);
    kernels.get(own_slices)?.grid(1).launch(5, &values, values.view([32, 5])?, &mut out)?;
    assert_eq!(out.to_vec()?, [[159 * 80; 7]]);
    Ok(())
}
