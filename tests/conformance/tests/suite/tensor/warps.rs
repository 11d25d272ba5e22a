use test_kernels::tensor::warps::{load_from, products, stores, turing};
use warpsmith::{Checks, Device, Result};
use warpsmith_device::mma::Half;
use warpsmith_device::{bf16, f16};

use super::{assert_refused, narrow, numbers, open, place};

fn multiply<T: Half>(from_f32: fn(f32) -> T) -> Result<()> {
    let (device, kernels) = open()?;
    let values = numbers(48 * 8, 1);
    let a = |row: usize, k: usize| values[(k / 8 * 16 + row) * 8 + k % 8];
    let b = |k: usize, column: usize| values[(32 + k) * 8 + column];
    let (matrices, mut sums) =
        (device.upload(narrow(&values, from_f32).as_chunks().0)?, device.zeros(32)?);
    kernels.get(products::<T>)?.grid(1).launch(&matrices, &mut sums)?;
    for (lane, [deep, shallow]) in sums.to_vec()?.into_iter().enumerate() {
        let dot = |sum, depth| {
            let [row, column] = place(lane, sum);
            (0..depth).map(|k| a(row, k) * b(k, column)).sum::<f32>()
        };
        assert_eq!(deep, [0, 1, 2, 3].map(|sum| dot(sum, 16) + 1.0 + sum as f32));
        assert_eq!(shallow, [0, 1, 2, 3].map(|sum| dot(sum, 8)));
    }
    Ok(())
}

#[test]
fn loaded_matrices_multiply() -> Result<()> {
    multiply(f16::from_f32)?;
    multiply(bf16::from_f32)
}

#[test]
fn the_shallow_product_is_in_the_base_module() -> Result<()> {
    let (device, kernels) = open()?;
    let mut sums = device.zeros(32)?;
    kernels.get(turing)?.grid(1).launch(&mut sums)?;
    assert_eq!(sums.to_vec()?, [[48.0; 4]; 32]);
    Ok(())
}

fn store<T: Half + PartialEq + std::fmt::Debug>(from_f32: fn(f32) -> T) -> Result<()> {
    let (device, kernels) = open()?;
    let value =
        |lane: usize, square: usize, half: usize| (lane * 8 + square * 2 + half) as f32 * 1.003;
    let pairs: Vec<_> = (0..32)
        .map(|lane| [0, 1, 2, 3].map(|it| [0, 1].map(|half| value(lane, it, half))))
        .collect();
    let mut rows = device.zeros(56)?;
    kernels.get(stores::<T>)?.grid(1).launch(&device.upload(&pairs)?, &mut rows)?;
    for (index, row) in rows.to_vec()?.into_iter().enumerate() {
        let square = [0, 1, 2, 3, 3, 2, 1][index / 8];
        assert_eq!(
            row,
            std::array::from_fn(|at| from_f32(value(index % 8 * 4 + at / 2, square, at % 2)))
        );
    }
    Ok(())
}

#[test]
fn rounded_matrices_are_stored() -> Result<()> {
    store(f16::from_f32)?;
    store(bf16::from_f32)
}

/// On the emulator always, since the trap would end a GPU for the other tests.
#[test]
fn a_misaligned_row_panics() -> Result<()> {
    let device = Device::emulator(Checks::ALL)?;
    let (kernel, mut out) = (
        conformance::load(device.clone())?.1.get(load_from)?,
        device.upload(&[[f16::ONE; 2]; 32])?,
    );
    kernel.grid(1).launch(8, &mut out)?;
    assert_eq!(out.to_vec()?, [[f16::ZERO; 2]; 32]);
    kernel.grid(1).launch(3, &mut out)?;
    assert_refused(out.to_vec(), "a fragment's rows must be aligned to 16 bytes");
    Ok(())
}
