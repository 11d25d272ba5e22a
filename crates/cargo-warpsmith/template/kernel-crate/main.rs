use warpsmith::{Device, include_kernels};

fn main() -> warpsmith::Result<()> {
    // A GPU if there is one, else the emulator.
    let device = Device::auto()?;
    let module = device.load(include_kernels!(kernels))?;
    let saxpy = module.get(kernels::saxpy)?;

    let x = device.upload(&[1.0, 2.0, 3.0])?;
    let mut y = device.upload(&[10.0, 20.0, 30.0])?;
    saxpy.cover(y.len()).launch(2.0, &x, &mut y)?;

    println!("{:?} from {device}", y.to_vec()?);
    Ok(())
}
