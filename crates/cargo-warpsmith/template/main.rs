use warpsmith::prelude::*;

warpsmith::compile_kernels!();

/// Adds `a * x` to `y`.
#[kernel]
fn saxpy(a: f32, x: &[f32], y: Disjoint<f32>) {
    // Each thread gets its own elements of `y`, under any launch shape.
    for (i, y) in y {
        *y += a * x[i];
    }
}

fn main() -> warpsmith::Result<()> {
    // A GPU if there is one, else the emulator.
    let device = Device::auto()?;
    let x = device.upload(&[1.0, 2.0, 3.0])?;
    let mut y = device.upload(&[10.0, 20.0, 30.0])?;
    device.get(saxpy)?.cover(y.len()).launch(2.0, &x, &mut y)?;

    println!("{:?} from {device}", y.to_vec()?);
    Ok(())
}

#[test]
fn saxpy_matches_the_cpu() -> warpsmith::Result<()> {
    let device = Device::auto()?;
    // Not a multiple of the block size, so the last block is partly idle.
    let values: Vec<f32> = (0..1000).map(|i| i as f32 / 7.0).collect();
    let x = device.upload(&values)?;
    let mut y = device.upload(&values)?;
    device.get(saxpy)?.cover(y.len()).launch(0.3, &x, &mut y)?;

    let expected: Vec<f32> = values.iter().map(|v| v + 0.3 * v).collect();
    assert_eq!(y.to_vec()?, expected);
    Ok(())
}
