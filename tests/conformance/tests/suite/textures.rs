//! Every coordinate here has a weight that 8 bits hold exactly, so the results are exact.

use conformance::open;
use test_kernels::textures;
use warpsmith::{AddressMode, Filter, Result, Sampler};
use warpsmith_device::f16;

#[test]
fn filters_and_address_modes() -> Result<()> {
    let (device, kernels) = open()?;
    let (nearest, linear) = (Sampler::default(), Sampler::default().filter(Filter::Linear));
    let in_texels = [-1.5, 0.25, 1.0, 2.75, 4.25];
    let cases = [
        (nearest, 1.0, [10.0, 10.0, 20.0, 40.0, 80.0]),
        (linear, 1.0, [10.0, 10.0, 15.0, 50.0, 80.0]),
        (nearest.address(AddressMode::Border), 1.0, [0.0, 10.0, 20.0, 40.0, 0.0]),
        (linear.address(AddressMode::Border), 1.0, [0.0, 7.5, 15.0, 50.0, 20.0]),
        (nearest.normalized(), 4.0, [10.0, 10.0, 20.0, 40.0, 80.0]),
        (nearest.normalized().address(AddressMode::Wrap), 4.0, [40.0, 10.0, 20.0, 40.0, 10.0]),
        (linear.normalized().address(AddressMode::Wrap), 4.0, [40.0, 27.5, 15.0, 50.0, 27.5]),
        (nearest.normalized().address(AddressMode::Mirror), 4.0, [20.0, 10.0, 20.0, 40.0, 80.0]),
    ];
    for (sampler, scale, expected) in cases {
        let texture = device.texture(&[10.0_f32, 20.0, 40.0, 80.0], [4], sampler)?;
        let (points, mut out) = (device.upload(&in_texels.map(|x| x / scale))?, device.zeros(5)?);
        kernels.get(textures::line::<f32>)?.cover(5).launch(&texture, &points, &mut out)?;
        assert_eq!(out.to_vec()?, expected, "{sampler:?}");
    }
    Ok(())
}

#[test]
fn channels_and_formats() -> Result<()> {
    let (device, kernels) = open()?;
    let (points, mut out) = (device.upload(&[1.5])?, device.zeros(1)?);
    let pairs = kernels.get(textures::line::<[f32; 2]>)?;
    pairs.cover(1).launch(
        &device.texture(&[[1_u16, 2], [0, 65535]], [2], Sampler::default())?,
        &points,
        &mut out,
    )?;
    assert_eq!(out.to_vec()?, [[0.0, 1.0]]);
    pairs.cover(1).launch(
        &device.texture(&[[f16::ZERO; 2], [f16::MAX, f16::NEG_ONE]], [2], Sampler::default())?,
        &points,
        &mut out,
    )?;
    assert_eq!(out.to_vec()?, [[65504.0, -1.0]]);

    let texels = [0, 1, 2, 3, 4, 5].map(|i: u8| [i / 3 * 255, i % 3 / 2 * 255, 0, 255]);
    let image = device.texture(&texels, [3, 2], Sampler::default())?;
    let (points, mut out) = (device.upload(&[[2.5, 0.5], [0.5, 1.5]])?, device.zeros(2)?);
    kernels.get(textures::image)?.cover(2).launch(&image, &points, &mut out)?;
    assert_eq!(out.to_vec()?, [[0.0, 1.0, 0.0, 1.0], [1.0, 0.0, 0.0, 1.0]]);
    Ok(())
}

#[test]
fn a_volume_interpolates_on_each_axis() -> Result<()> {
    let (device, kernels) = open()?;
    let texels: Vec<f32> =
        (0..24).map(|i| (i % 4 + i / 4 % 3 * 10 + i / 12 * 100) as f32).collect();
    let volume = device.texture(&texels, [4, 3, 2], Sampler::default().filter(Filter::Linear))?;
    let (points, mut out) = (device.upload(&[[3.5, 2.5, 1.5], [1.0, 2.0, 1.0]])?, device.zeros(2)?);
    kernels.get(textures::volume)?.cover(2).launch(&volume, &points, &mut out)?;
    // The texture outlives the launch that uses it.
    drop(volume);
    assert_eq!(out.to_vec()?, [123.0, 65.5]);
    Ok(())
}
