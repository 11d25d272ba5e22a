use std::cmp::Ordering;
use std::fmt::Debug;

use warpsmith::Pod;
use warpsmith_ops::SortKey;

use crate::{open, random};

/// Sorts the keys alone, and with values of both sizes.
fn check<K: SortKey + Debug>(keys: Vec<K>, order: impl Fn(&K, &K) -> Ordering) {
    let (device, ops, stream) = open();
    let mut expected = Vec::from_iter(0..keys.len() as u32);
    expected.sort_by(|&a, &b| order(&keys[a as usize], &keys[b as usize]));
    let sorted = Vec::from_iter(expected.iter().map(|&at| keys[at as usize]));

    let [mut alone, mut first, mut second] = [(); 3].map(|()| device.upload(&keys).unwrap());
    let mut narrow = device.upload(&Vec::from_iter(0..keys.len() as u32)).unwrap();
    let mut wide = device.upload(&Vec::from_iter((0..keys.len() as u32).map(f64::from))).unwrap();
    ops.sort(&stream, &mut alone).unwrap();
    ops.sort_pairs(&stream, &mut first, &mut narrow).unwrap();
    ops.sort_pairs(&stream, &mut second, &mut wide).unwrap();
    for keys in [alone, first, second] {
        assert!(bytes(&keys.to_vec().unwrap()) == bytes(&sorted));
    }
    assert!(narrow.to_vec().unwrap() == expected);
    assert!(wide.to_vec().unwrap().into_iter().eq(expected.into_iter().map(f64::from)));
}

fn bytes<T: Pod>(values: &[T]) -> &[u8] {
    bytemuck::cast_slice(values)
}

#[test]
fn sorts_integers_stably() {
    check(random(9001, |rng| rng.u32(..) & 0x8003_00ff), u32::cmp);
    check(random(5200, |rng| rng.i64(-300..300)), i64::cmp);
    check(Vec::<i32>::new(), i32::cmp);
}

#[test]
fn sorts_floats_in_their_total_order() {
    let edges = [0.0, -0.0, f32::NAN, -f32::NAN, f32::INFINITY, f32::NEG_INFINITY];
    let keys = [random(300, |rng| f32::from_bits(rng.u32(..))), edges.to_vec()].concat();
    check(keys.iter().copied().map(f64::from).collect(), f64::total_cmp);
    check(keys, f32::total_cmp);
}

#[test]
fn selects_in_order() {
    fn check<T: Pod + PartialEq>(len: usize, draw: impl Fn(&mut fastrand::Rng) -> T) {
        let (device, ops, stream) = open();
        let (values, flags): (Vec<_>, Vec<_>) =
            random(len, |rng| (draw(rng), rng.bool())).into_iter().unzip();
        let (mut out, mut count) = (device.zeros(len).unwrap(), device.upload(&[7]).unwrap());
        ops.select(
            &stream,
            &device.upload(&values).unwrap(),
            &device.upload(&flags).unwrap(),
            &mut out,
            &mut count,
        )
        .unwrap();
        let mut expected =
            Vec::from_iter(values.into_iter().zip(flags).filter(|it| it.1).map(|it| it.0));
        assert_eq!(count.to_vec().unwrap(), [expected.len()]);
        expected.resize(len, T::zeroed());
        assert!(out.to_vec().unwrap() == expected);
    }
    check(11_003, fastrand::Rng::f32);
    check(5121, |rng| rng.i64(..));
    check(77, |rng| rng.u16(..));
    check(0, |rng| rng.u8(..));
}

#[test]
fn lengths_that_disagree_are_errors() {
    let (device, ops, stream) = open();
    let [mut two, mut three] = [2, 3].map(|len| device.zeros::<u32>(len).unwrap());
    let (flags, mut count) = (device.upload(&[true; 3]).unwrap(), device.zeros(1).unwrap());
    let errors = [
        ops.sort_pairs(&stream, &mut two, &mut three),
        ops.select(&stream, &two, &flags, &mut three, &mut count),
        ops.select(&stream, &three, &flags, &mut two, &mut count),
    ];
    assert_eq!(
        errors.map(|it| it.unwrap_err().to_string()),
        [
            "there are 2 keys, but 3 values",
            "there are 2 values, but 3 flags",
            "3 values may be kept, but the output has room for 2"
        ]
    );
}
