use test_kernels::tensor::warpgroups::{layouts, widths};
use warpsmith::{Result, SharedLen};
use warpsmith_device::mma::Half;
use warpsmith_device::{bf16, f16};

use super::{narrow, numbers, open, place};

fn multiply<T: Half, const C: usize, const N: usize>(from_f32: fn(f32) -> T) -> Result<()> {
    let (device, kernels) = open()?;
    let (a, b, mut out) = (numbers(64 * 64, 3), numbers(64 * 64, 4), device.zeros(128)?);
    let (a_buffer, b_buffer) =
        (device.upload(&narrow(&a, from_f32))?, device.upload(&narrow(&b, from_f32))?);
    // SAFETY: one block, and one element of shared memory.
    unsafe {
        kernels.get(layouts::<T, C, N>)?.grid(1).launch(
            &a_buffer,
            &b_buffer,
            &mut out,
            SharedLen(1),
        )
    }?;
    let at = |values: &[f32], transposed, row: usize, column: usize| {
        values[if transposed { column * 64 + row } else { row * 64 + column }]
    };
    for (thread, forms) in out.to_vec()?.into_iter().enumerate() {
        for (form, sums) in forms.into_iter().enumerate() {
            let expected = std::array::from_fn(|sum| {
                let [row, column] = place(thread, sum);
                (0..64)
                    .map(|k| at(&a, form / 2 == 1, row, k) * at(&b, form % 2 == 1, k, column))
                    .sum::<f32>()
            });
            assert_eq!(sums, expected, "thread {thread}, form {form}, {C} columns");
        }
    }
    Ok(())
}

#[test]
fn every_layout_and_swizzle_multiplies() -> Result<()> {
    multiply::<_, 64, 1>(bf16::from_f32)?;
    multiply::<_, 32, 2>(bf16::from_f32)?;
    multiply::<_, 16, 4>(f16::from_f32)
}

#[test]
fn every_width_multiplies() -> Result<()> {
    let (device, kernels) = open()?;
    let (a, b, mut out) = (numbers(256 * 16, 5), numbers(256 * 16, 6), device.zeros(128)?);
    let [a_buffer, b_buffer] = [&a, &b].map(|it| device.upload(&narrow(it, bf16::from_f32)));
    // SAFETY: one block, and one element of shared memory.
    unsafe { kernels.get(widths)?.grid(1).launch(&a_buffer?, &b_buffer?, &mut out, SharedLen(1)) }?;
    for (thread, all) in out.to_vec()?.into_iter().enumerate() {
        for (ends, last) in all.into_iter().zip((0..).step_by(4)) {
            let expected = [0, last, last + 1, last + 2, last + 3].map(|sum| {
                let [row, column] = place(thread, sum);
                (0..16).map(|k| a[(8 + row) * 16 + k] * b[column * 16 + k]).sum::<f32>()
            });
            assert_eq!(ends, expected, "thread {thread}, {} sums", last + 4);
        }
    }
    Ok(())
}
