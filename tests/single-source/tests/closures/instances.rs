//! Generic kernels, with no list of instances.

use warpsmith::Result;
use warpsmith::prelude::*;

#[kernel]
fn apply<T: Pod, F>(f: F, values: Disjoint<T>)
where
    F: Fn(T) -> T + Copy,
{
    for (_, x) in values {
        *x = f(*x);
    }
}

#[kernel(block = 64)]
fn fold<T: Pod>(join: impl Fn(&T, &T) -> T + Copy, values: &[T], out: Slot<T>) {
    out.set(block::reduce(values[thread::rank() as usize], |a, b| join(&a, &b)));
}

#[derive(Clone, Copy, Debug, PartialEq, Pod)]
#[repr(C)]
struct Complex(f32, f32);

impl std::ops::Add for Complex {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0, self.1 + other.1)
    }
}

#[test]
fn two_closures_of_one_function_are_two_kernels_and_need_no_types() -> Result<()> {
    let device = Device::auto()?;
    let mut values = device.upload(&[1.0_f32, 4.0])?;
    device.get(apply)?.cover(2).launch(|x| x.sqrt(), &mut values)?;
    device.get(apply)?.cover(2).launch(|x| x.recip(), &mut values)?;
    assert_eq!(values.to_vec()?, [1.0, 0.5]);
    Ok(())
}

#[test]
fn a_closure_can_take_references_and_be_a_reductions_operator() -> Result<()> {
    let device = Device::auto()?;
    let (values, modulus) = (Vec::from_iter(1..=64_u64), 1_000_003);
    let mut out = device.zeros(1)?;
    device.get(fold)?.grid(1).launch(|a, b| a * b % modulus, &device.upload(&values)?, &mut out)?;
    assert_eq!(out.to_vec()?, [values.iter().fold(1, |a, b| a * b % modulus)]);
    Ok(())
}

#[test]
fn kernels_of_one_name_in_two_functions_are_apart() -> Result<()> {
    fn run(device: &Device, out: &mut Buffer<u8>) -> Result<()> {
        #[kernel]
        fn answer(out: Slot<u8>) {
            out.set(1);
        }
        device.get(answer)?.cover(1).launch(out)
    }
    #[kernel]
    fn answer(out: Slot<u8>) {
        out.set(2);
    }
    let device = Device::auto()?;
    let (mut first, mut second) = (device.zeros(1)?, device.zeros(1)?);
    run(&device, &mut first)?;
    device.get(answer)?.cover(1).launch(&mut second)?;
    assert_eq!([first.to_vec()?, second.to_vec()?], [[1], [2]]);
    Ok(())
}

#[test]
fn a_kernel_crates_kernels_work_with_types_that_it_does_not_list() -> Result<()> {
    let device = Device::auto()?;
    let (a, mut c) = (device.upload(&[1_i64, 2, 3, 4])?, device.zeros(4)?);
    device.get(gpu_kernels::matmul)?.grid(1).launch(
        a.view([2, 2])?,
        a.view([2, 2])?,
        c.view_mut([2, 2])?,
    )?;
    assert_eq!(c.to_vec()?, [7, 10, 15, 22]);

    let (a, mut c) = (device.upload(&[1.5, 2.0])?, device.zeros(2)?);
    device.get(gpu_kernels::vec_add)?.cover(2).launch(&a, &a, &mut c)?;
    assert_eq!(c.to_vec()?, [3.0, 4.0]);
    Ok(())
}

#[test]
fn a_users_own_type_is_an_instance() -> Result<()> {
    let device = Device::auto()?;
    let (mut values, shift) = (device.upload(&[Complex(1.0, 2.0)])?, Complex(0.5, -1.0));
    device.get(apply)?.cover(1).launch(|z| z + shift, &mut values)?;
    assert_eq!(values.to_vec()?, [Complex(1.5, 1.0)]);
    Ok(())
}

#[test]
fn constants_of_one_name_in_two_functions_are_apart() -> Result<()> {
    fn other(device: &Device) -> Result<Vec<u32>> {
        #[constant]
        static GAIN: u32 = 1;
        crate::on_device(device, 1, |_| *GAIN)
    }
    #[constant]
    static GAIN: u32 = 2;
    let device = Device::auto()?;
    device.set(&GAIN, &3)?;
    assert_eq!([other(&device)?, crate::on_device(&device, 1, |_| *GAIN)?], [[1], [3]]);
    Ok(())
}
