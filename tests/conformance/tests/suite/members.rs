use conformance::{assert_refused, open};
use test_kernels::members::*;
use warpsmith::{Device, Result};

#[test]
fn a_struct_of_parameters_has_slices_views_values_and_other_structs() -> Result<()> {
    let (device, kernels) = open()?;
    let (weights, input) = (device.upload(&[1, 2, 3, 4, 5, 6])?, device.upload(&[10, 1])?);
    let (bias, mut out, mut total) =
        (device.upload(&[100, 200, 300])?, device.zeros(3)?, device.zeros(1)?);
    let (kernel, weights) = (kernels.get(forward)?, weights.view([3, 2])?);

    let layer = LayerArgs { weights, bias: Some(&bias), activation: Activation::None };
    let mut network =
        NetworkArgs { layer, nothing: (), outputs: OutputsArgs(&mut out, Some(&mut total)) };
    kernel.cover(3).launch(&input, &mut network, 0)?;
    kernel.cover(3).launch(&input, network, 1)?;
    assert_eq!((out.to_vec()?, total.to_vec()?), (vec![113, 235, 357], vec![702 + 705]));

    let layer = LayerArgs { weights, bias: None, activation: Activation::Floor(20) };
    kernel.cover(3).launch(
        &input,
        NetworkArgs { layer: &layer, nothing: (), outputs: OutputsArgs(&mut out, None) },
        0,
    )?;
    assert_eq!(out.to_vec()?, [20, 34, 56]);

    let mut foreign = Device::auto()?.zeros(1)?;
    let network =
        NetworkArgs { layer, nothing: (), outputs: OutputsArgs(&mut out, Some(&mut foreign)) };
    assert_refused(
        kernel.cover(3).launch(&input, network, 0),
        "the argument for `network.outputs.1`",
    );
    Ok(())
}

#[test]
fn a_struct_of_parameters_may_be_generic() -> Result<()> {
    let (device, kernels) = open()?;
    let (values, mut out) = (device.upload(&[1.5, 2.0, 3.0, 4.0])?, device.zeros(2)?);
    let bias = Some(values.slice(2..)?);
    let layer =
        LayerArgs { weights: values.view([2, 2])?, bias: &bias, activation: Activation::None };
    kernels.get(generic::<f32>)?.cover(2).launch(layer, values.slice(..2)?, &mut out)?;
    assert_eq!(out.to_vec()?, [3.0 + 2.25 + 4.0, 4.0 + 4.5 + 8.0]);
    Ok(())
}

#[test]
fn none_differs_from_an_empty_buffer() -> Result<()> {
    let (device, kernels) = open()?;
    let (bytes, empty) = (device.upload(&[1, 2, 3, 4, 5, 6])?, device.zeros(0)?);
    let (mut out, mut other, mut shapes) =
        (device.zeros(4)?, device.zeros(2)?, device.filled(<_>::default(), 1)?);
    let kernel = kernels.get(optional)?;
    let launch = kernel.cover(4);

    launch.launch(None, None, Some(&mut out), None, &mut shapes)?;
    assert_eq!((shapes.to_vec()?, out.to_vec()?), (vec![(None, None, None)], vec![9; 4]));
    launch.launch(
        Some(&empty),
        Some(bytes.view([1, 2, 3])?),
        None,
        Some(other.view_mut([2, 1])?),
        &mut shapes,
    )?;
    assert_eq!(shapes.to_vec()?, [(Some(0), Some([1, 2, 3]), Some([2, 1]))]);
    launch.launch(Some(&bytes), None, &mut Some(out.slice_mut(1..)?), None, &mut shapes)?;
    assert_eq!(out.to_vec()?, [9, 1, 2, 3]);
    Ok(())
}
