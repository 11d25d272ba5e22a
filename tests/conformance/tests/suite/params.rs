use conformance::{Module, assert_refused, open};
use test_kernels::params::{self, OverAligned, Packed, Pair, Particle};
use warpsmith::{Device, Pod, Result};
use warpsmith_device::f16;

use crate::{bytes, random_values};

#[test]
fn values_of_every_size_and_alignment_arrive() -> Result<()> {
    fn check<T: Pod>(device: &Device, kernels: &Module) -> Result<()> {
        let (value, mut out) = (random_values::<T>(1)[0], device.zeros::<T>(3)?);
        kernels.get(params::echo::<T>)?.cover(3).launch(1, value, (), 2, &mut out)?;
        assert_eq!(bytes(&out.to_vec()?), bytes(&[value; 3]), "{}", std::any::type_name::<T>());
        Ok(())
    }
    let (device, kernels) = open()?;
    let scalars =
        [check::<u8>, check::<i16>, check::<f32>, check::<f64>, check::<u128>, check::<f16>];
    let others = [
        check::<[u8; 3]>,
        check::<[u64; 40]>,
        check::<Particle>,
        check::<OverAligned>,
        check::<Packed>,
        check::<Pair<u32>>,
    ];
    scalars.into_iter().chain(others).try_for_each(|check| check(&device, &kernels))
}

#[test]
fn flags_characters_tables_and_nothing() -> Result<()> {
    let (device, kernels) = open()?;
    let (picks, mut out) = (device.upload(&[7, 0, 3])?, device.zeros(3)?);
    kernels.get(params::nothing)?.grid(1).launch()?;
    kernels.get(params::flags)?.cover(3).launch(
        true,
        'a',
        [0, 1, 2, 30, 4, 5, 6, 70],
        &picks,
        &mut out,
    )?;
    assert_eq!(out.to_vec()?, [135, 65, 95]);
    Ok(())
}

#[test]
fn indices_in_three_dimensions() -> Result<()> {
    let (device, kernels) = open()?;
    let (grid, block) = ([2, 3, 2], [5, 4, 3]);
    let all = |[x, y, z]: [u32; 3]| (0..x * y * z).map(move |i| [i % x, i / x % y, i / x / y]);
    let thread = |b: [u32; 3], (rank, t): (usize, [u32; 3])| {
        let position = [0, 1, 2].map(|axis| b[axis] * block[axis] + t[axis]);
        [&t[..], &b, &block, &grid, &position, &[rank as u32 % 32]].concat()
    };
    let expected: Vec<u32> =
        all(grid).flat_map(|b| all(block).enumerate().flat_map(move |t| thread(b, t))).collect();
    let mut out = device.zeros(expected.len() / 16)?;
    kernels.get(params::indices)?.grid(grid).block(block).launch(&mut out)?;
    assert_eq!(out.to_vec()?.as_flattened(), expected);
    Ok(())
}

#[test]
fn declared_shapes_and_bounds_are_enforced() -> Result<()> {
    let (device, kernels) = open()?;
    let mut out = device.zeros(1)?;
    let (declared, bounded) = (kernels.get(params::declared::<64>)?, kernels.get(params::bounded)?);
    declared.grid(1).launch(&mut out)?;
    assert_eq!(out.to_vec()?, [128]);
    assert_refused(declared.grid(1).block(128).launch(&mut out), "64");
    bounded.grid(1).block(bounded.best_block_size(0)?).launch(&mut out)?;
    assert_eq!(out.to_vec()?, [64]);
    assert_refused(bounded.grid(1).block(65).launch(&mut out), "64");
    assert_refused(kernels.get(params::nothing)?.grid(1).block(1025).launch(), "1024");
    Ok(())
}

#[test]
fn a_declared_stack_allows_deep_recursion() -> Result<()> {
    let (device, kernels) = open()?;
    let mut out = device.zeros(1)?;
    kernels.get(params::deep)?.grid(1).block(1).launch(36, &mut out)?;
    assert_eq!(out.to_vec()?, [params::descend(36)]);
    Ok(())
}
