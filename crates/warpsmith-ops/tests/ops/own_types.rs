use std::sync::LazyLock;

use ops_test_kernels::{Compose, compose, join, join_prefixes, least, recurrence};
use warpsmith::{Device, Module};
use warpsmith_ops::{Reduce, Scan};
use warpsmith_ops_kernels::{Operator, reduce, scan};

use crate::{device, random};

type Map = [u16; 3];

static PTX: LazyLock<String> = LazyLock::new(|| {
    let kernels = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/kernels");
    warpsmith_build::Builder::new(kernels).compile().unwrap().as_str().into()
});

fn load() -> (Device, Module) {
    let device = device();
    // SAFETY: this is the compiler's own output.
    let module = unsafe { device.load_ptx(&PTX) }.unwrap();
    (device, module)
}

/// Odd factors, so that no map hides those before it.
fn maps(len: usize) -> Vec<Map> {
    random(len, |rng| [rng.u16(..) | 1, rng.u16(..), 1])
}

fn prefixes(maps: &[Map]) -> Vec<Map> {
    let step = |all: &mut Map, &map| {
        *all = Compose::combine(*all, map);
        Some(*all)
    };
    maps.iter().scan(Compose::IDENTITY, step).collect()
}

#[test]
fn a_users_ptx_has_none_of_the_librarys_kernels() {
    assert!(PTX.contains("recurrence") && !PTX.contains("matmul"));
}

#[test]
fn order_is_kept() {
    let (device, module) = load();
    let maps = maps(2 * reduce::tile_len::<Map>().max(scan::tile_len::<Map>()) + 77);
    let (input, expected) = (device.upload(&maps).unwrap(), prefixes(&maps));
    let [mut total, mut output] = [1, maps.len()].map(|len| device.zeros(len).unwrap());
    let stream = device.default_stream();
    Reduce::new(&module, compose).unwrap().run(stream, &input, &mut total).unwrap();
    assert_eq!(total.to_vec().unwrap(), expected[maps.len() - 1..]);
    Scan::new(&module, recurrence).unwrap().inclusive(stream, &input, &mut output).unwrap();
    assert!(output.to_vec().unwrap() == expected);
}

#[test]
fn an_operator_gets_only_adjacent_ranges_in_order_or_its_identity() {
    let (device, module) = load();
    let len = 3 * reduce::tile_len::<[u32; 2]>().max(scan::tile_len::<[u32; 2]>()) as u32 + 77;
    let input = device.upload(&(0..len).map(|at| [at, at + 1]).collect::<Vec<_>>()).unwrap();
    let [mut total, mut output] = [1, len as usize].map(|len| device.zeros(len).unwrap());
    let stream = device.default_stream();
    Reduce::new(&module, join).unwrap().run(stream, &input, &mut total).unwrap();
    assert_eq!(total.to_vec().unwrap(), [[0, len]]);
    Scan::new(&module, join_prefixes).unwrap().inclusive(stream, &input, &mut output).unwrap();
    assert!(output.to_vec().unwrap().into_iter().eq((1..=len).map(|end| [0, end])));
}

/// A small input gives each block one tile, so these launches choose their own grid.
#[test]
fn a_block_reduces_several_tiles() {
    let (device, module) = load();
    let mut finished = device.zeros(1).unwrap();
    let maps = maps(4 * reduce::tile_len::<Map>() + 1);
    let [mut parts, mut total] = [2, 1].map(|len| device.zeros(len).unwrap());
    let (kernel, input) = (module.get(compose).unwrap(), device.upload(&maps).unwrap());
    kernel.grid(2).launch(&input, &mut parts, &mut finished, &mut total).unwrap();
    assert_eq!(total.to_vec().unwrap().last(), prefixes(&maps).last());

    let tile = reduce::tile_len::<f64>();
    let mut values = random(4 * tile + 1, |rng| rng.f64() + 1.0);
    (values[0], values[3 * tile + 5]) = (f64::NAN, 0.5);
    let [mut parts, mut total] = [2, 1].map(|len| device.zeros(len).unwrap());
    let (kernel, input) = (module.get(least).unwrap(), device.upload(&values).unwrap());
    kernel.grid(2).launch(&input, &mut parts, &mut finished, &mut total).unwrap();
    assert_eq!(total.to_vec().unwrap(), [0.5]);
}

/// From the 33rd tile on, a block reads records that stand for many tiles.
#[test]
fn a_scan_of_many_tiles_keeps_their_order() {
    let (device, module) = load();
    let maps = maps(34 * scan::tile_len::<Map>() + 1);
    let (input, mut output) = (device.upload(&maps).unwrap(), device.zeros(maps.len()).unwrap());
    Scan::new(&module, recurrence)
        .unwrap()
        .inclusive(device.default_stream(), &input, &mut output)
        .unwrap();
    assert!(output.to_vec().unwrap() == prefixes(&maps));
}
