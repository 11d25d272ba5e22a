use warpsmith::{Device, include_kernels};

#[test]
fn saxpy_matches_the_cpu() -> warpsmith::Result<()> {
    let device = Device::auto()?;
    let module = device.load(include_kernels!(kernels))?;
    let saxpy = module.get(kernels::saxpy)?;

    // Not a multiple of the block size, so the last block is partly idle.
    let values: Vec<f32> = (0..1000).map(|i| i as f32 / 7.0).collect();
    let x = device.upload(&values)?;
    let mut y = device.upload(&values)?;
    saxpy.cover(y.len()).launch(0.3, &x, &mut y)?;

    let expected: Vec<f32> = values.iter().map(|v| v + 0.3 * v).collect();
    assert_eq!(y.to_vec()?, expected);
    Ok(())
}
