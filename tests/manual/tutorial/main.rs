use warpsmith::Result;
use warpsmith::prelude::*;

warpsmith::compile_kernels!();

/// `y = m * x`, with a thread for each row.
#[kernel]
fn matvec(m: &[f32], x: &[f32], y: Disjoint<f32>) {
    for (row, y) in y {
        *y = (0..x.len()).map(|k| m[row * x.len() + k] * x[k]).sum();
    }
}

/// A matrix, a vector and their product. Small integers add up exactly in any order.
#[cfg(test)]
fn example(rows: usize, columns: usize) -> [Vec<f32>; 3] {
    let m: Vec<f32> = (0..rows * columns).map(|i| (i % 7) as f32).collect();
    let x: Vec<f32> = (0..columns).map(|i| (i % 5) as f32).collect();
    let y = m.chunks(columns).map(|row| row.iter().zip(&x).map(|(a, b)| a * b).sum()).collect();
    [m, x, y]
}

#[test]
fn matvec_matches_the_cpu() -> Result<()> {
    let device = Device::auto()?;
    let matvec = device.get(matvec)?;

    let [m, x, expected] = example(300, 77);
    let (m, x, mut y) = (device.upload(&m)?, device.upload(&x)?, device.zeros(300)?);
    matvec.cover(300).launch(&m, &x, &mut y)?;
    assert_eq!(y.to_vec()?, expected);
    Ok(())
}

#[test]
fn a_short_matrix_is_an_error() -> Result<()> {
    let device = Device::auto()?;
    let matvec = device.get(matvec)?;

    let (m, x, mut y) = (device.zeros(5)?, device.zeros(3)?, device.zeros(2)?);
    matvec.cover(2).launch(&m, &x, &mut y)?;
    let Err(warpsmith::Error::Panic(panic)) = y.to_vec() else { panic!("it read too far") };
    assert_eq!(panic.message, "index out of bounds: the len is 5 but the index is 5");
    Ok(())
}

/// `y = m * x`, with a warp for each row.
#[kernel(block = 256, fma)]
fn matvec_tuned(m: &[f32], x: &[f32], y: Disjoint<f32, Warp>) {
    for (row, y) in y {
        let row = &m[row * x.len()..][..x.len()];
        let mine: f32 = warp::stride(x.len()).map(|k| row[k] * x[k]).sum();
        y.set(warp::reduce(mine, |a, b| a + b));
    }
}

#[test]
fn the_tuned_kernel_matches_the_cpu() -> Result<()> {
    let device = Device::auto()?;
    let tuned = device.get(matvec_tuned)?;

    for (rows, columns) in [(1, 1), (300, 77), (9, 1000)] {
        let [m, x, expected] = example(rows, columns);
        let (m, x, mut y) = (device.upload(&m)?, device.upload(&x)?, device.zeros(rows)?);
        tuned.cover(32 * rows).launch(&m, &x, &mut y)?;
        assert_eq!(y.to_vec()?, expected);
    }
    Ok(())
}

const N: usize = 2048;

fn main() -> Result<()> {
    let device = Device::auto()?;
    let (plain, tuned) = (device.get(matvec)?, device.get(matvec_tuned)?);
    let (m, x, mut y) = (device.zeros(N * N)?, device.zeros(N)?, device.zeros(N)?);

    // The first round pays for warming up.
    for round in 1..=2 {
        let stream = device.default_stream();
        let start = stream.record()?;
        plain.cover(N).launch(&m, &x, &mut y)?;
        let middle = stream.record()?;
        tuned.cover(32 * N).launch(&m, &x, &mut y)?;
        let end = stream.record()?;
        let (plain, tuned) = (middle.elapsed_since(&start)?, end.elapsed_since(&middle)?);
        println!("round {round} on {device}: plain {plain:?}, tuned {tuned:?}");
    }
    Ok(())
}
