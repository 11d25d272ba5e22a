use std::fmt::Debug;
use std::num::NonZeroU16;

use conformance::open;
use test_kernels::data::{self, *};
use warpsmith::{DeviceCopy, Result, SharedLen};

fn shapes(count: u32) -> Vec<Shape> {
    (0..count).map(Shape::numbered).collect()
}

#[test]
fn enums_are_values_elements_and_results() -> Result<()> {
    let (device, kernels) = open()?;
    let (shapes, alive) = (shapes(100), Vec::from_iter((0..110).map(|i| i % 7 != 0)));
    let (input, mut out) = (device.upload(&shapes)?, device.filled(Some(Shape::Point), 110)?);
    let extra = Shape::numbered(6);
    let launch = kernels.get(grow)?;
    launch.cover(110).launch(
        input.view([10, 10])?,
        (true, 3),
        extra,
        &device.upload(&alive)?,
        &mut out,
    )?;
    let grown = shapes.iter().map(|shape| shape.grown(3)).chain([extra; 10]);
    assert_eq!(
        out.to_vec()?,
        Vec::from_iter(grown.zip(alive).map(|(shape, it)| it.then_some(shape)))
    );
    Ok(())
}

/// The host is generic here too.
fn check_shift<T: DeviceCopy + Debug + PartialEq>(value: impl Fn(u32) -> T) -> Result<()> {
    let (device, kernels) = open()?;
    let (all, first) = (Vec::from_iter((0..32).map(&value)), value(77));
    let (mut last, mut out) = (device.filled(first, 1)?, device.filled(all[9], 32)?);
    kernels.get(shift::<T>)?.grid(1).launch(first, &mut last, &mut out, &device.upload(&all)?)?;
    assert_eq!(out.to_vec()?, [&[first], &all[..31]].concat());
    assert_eq!(last.to_vec()?, [all[30]]);
    Ok(())
}

#[test]
fn a_generic_kernel_takes_and_shuffles_any_such_type() -> Result<()> {
    let id = |n: u32| NonZeroU16::new(n as u16);
    check_shift(|n| n % 3 == 0)?;
    check_shift(|n| Padded { letter: 'é', value: Shape::numbered(n), id: id(n + 1).unwrap() })?;
    check_shift::<Large>(|n| (n % 5 > 0).then_some(([n.into(); 9], [n % 2 == 0, true])))?;
    check_shift::<Mixed>(|n| {
        let result = if n % 3 == 0 { Ok(Both(n)) } else { Err(Shape::numbered(n)) };
        (result, id(n % 4), [None, Some(n % 2 == 0), Some(true)])
    })
}

#[test]
fn a_union_and_a_type_with_both_derives_cross() -> Result<()> {
    let (device, kernels) = open()?;
    let mut out = device.filled((Either { byte: 1 }, Both(0)), 1)?;
    kernels.get(unions)?.cover(1).launch(Either { word: 0xDEAD_BEEF }, Both(5), &mut out)?;
    let (either, both) = out.to_vec()?[0];
    // SAFETY: the kernel has copied a word.
    assert_eq!((unsafe { either.word }, both), (0xDEAD_BEEF, Both(5)));
    Ok(())
}

#[test]
fn tuples_and_options_are_reduced_and_scanned() -> Result<()> {
    let (device, kernels) = open()?;
    let values = Vec::from_iter(crate::random(96).into_iter().map(|word| (word % 40) as f32));
    let (mut greatest, mut latest) = (device.filled((0.0, 0), 1)?, device.filled(None, 96)?);
    kernels.get(data::collectives)?.grid(1).launch(
        &device.upload(&values)?,
        &mut greatest,
        &mut latest,
    )?;
    assert_eq!(greatest.to_vec()?, [values.into_iter().zip(0..).reduce(larger).unwrap()]);
    let before = |count| shapes(count).into_iter().rfind(|shape| *shape != Shape::Point);
    assert_eq!(latest.to_vec()?, Vec::from_iter((0..96).map(before)));
    Ok(())
}

#[test]
fn shared_memory_holds_them_once_it_is_initialised() -> Result<()> {
    let (device, kernels) = open()?;
    let mut out = device.filled((Shape::Point, (false, 0)), 40)?;
    kernels.get(through_shared)?.grid(1).launch(SharedLen(50), &mut out)?;
    let expected =
        (0..40).map(|i| (Shape::numbered(39 - i).grown(1), ((49 - i) % 3 == 0, 49 - u64::from(i))));
    assert_eq!(out.to_vec()?, Vec::from_iter(expected));
    Ok(())
}

#[test]
fn a_shape_crosses_and_so_does_an_enum_that_is_no_uninit() -> Result<()> {
    let (device, kernels) = open()?;
    let (shape, mut out) =
        (warpsmith::gpu::Dim3 { x: 3, y: 4, z: 5 }, device.filled([None; 3], 1)?);
    kernels.get(extents)?.cover(1).launch(shape, Axis::Y, [None, Some(Axis::X)], &mut out)?;
    assert_eq!(out.to_vec()?, [[Some(4), None, Some(3)]]);
    Ok(())
}
