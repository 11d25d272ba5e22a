//! Kernels that call the host's dependencies, built with their default features, against the CPU.

use std::fmt::Debug;

use glam::{Mat4, Quat, Vec3, Vec3A, Vec4};
use nalgebra::{DVector, Matrix3, UnitQuaternion, Vector3};
use rand::rngs::{SmallRng, StdRng};
use rand::{Rng, SeedableRng};
use sha2::{Digest, Sha256, Sha512};
use warpsmith::Pod;

warpsmith::compile_kernels!();

const LEN: usize = 40;

#[track_caller]
fn same<T: Pod + PartialEq + Debug>(f: impl Fn(usize) -> T + Copy) {
    assert_eq!(app::on_device(LEN, f).unwrap(), Vec::from_iter((0..LEN).map(f)));
}

/// For results of functions such as `sin`, which the GPU may round otherwise.
#[track_caller]
fn near<const N: usize>(f: impl Fn(usize) -> [f32; N] + Copy) {
    let found = app::on_device(LEN, f).unwrap().concat();
    for (found, native) in found.into_iter().zip((0..LEN).flat_map(f)) {
        assert!((found - native).abs() <= 1e-5 * native.abs().max(1.0), "{found} for {native}");
    }
}

#[test]
fn glam_with_its_sse2_types() {
    let (camera, light) = (
        Mat4::from_rotation_y(0.3) * Mat4::from_scale(Vec3::splat(2.0)),
        Vec3A::new(1.0, -2.0, 0.5),
    );
    same(|i| {
        let point = Vec4::new(i as f32, -1.5, 0.25 * i as f32, 1.0);
        let moved = (camera.inverse() * point).clamp(Vec4::splat(-3.0), Vec4::splat(9.0));
        let side = Vec3A::from_vec4(moved).cross(light).normalize();
        let picked = Vec4::select(moved.cmplt(point), moved.floor(), point.abs().round());
        [
            moved,
            picked,
            side.extend(side.dot(light)),
            Vec4::new(
                moved.max_element(),
                moved.cmpge(point).bitmask() as f32,
                moved.length(),
                camera.determinant(),
            ),
        ]
        .map(|it| it.to_array())
    });
    near(|i| {
        (Quat::from_axis_angle(Vec3::X, i as f32).slerp(Quat::IDENTITY, 0.3) * light).to_array()
    });
}

#[test]
fn nalgebra_with_fixed_and_heap_sizes() {
    let matrix = Matrix3::new(4.0, 1.0, 0.5, 1.0, 3.0, 0.25, 0.5, 0.25, 2.0_f64);
    same::<[f64; 3]>(|i| matrix.lu().solve(&Vector3::new(i as f64, 1.0, 2.0)).unwrap().into());
    same(|i| DVector::from_fn(i % 5 + 1, |row, _| (row + i) as f32).norm());
    near(|i| (UnitQuaternion::from_euler_angles(0.1 * i as f32, 0.2, 0.3) * Vector3::x()).into());
}

#[test]
fn rand_with_both_generators() {
    let seed = 42;
    same(|i| {
        let mut small = SmallRng::seed_from_u64(seed + i as u64);
        [
            small.random::<f64>(),
            small.random_range(-1.0..1.0),
            f64::from(small.random_range(0..100_u32)),
        ]
    });
    same(|i| StdRng::seed_from_u64(seed + i as u64).random::<[u32; 4]>());
}

#[test]
fn libm_with_functions_that_the_gpu_has_and_lacks() {
    near(|i| {
        let x = 0.1 + i as f32 / 9.0;
        [
            libm::sinf(x),
            libm::sqrtf(x),
            libm::fmaf(x, x, 1.0),
            libm::lgammaf(x),
            libm::j0f(x),
            libm::tgamma(x.into()) as f32,
        ]
    });
}

#[test]
fn half_which_asks_for_f16c() {
    same(|i| {
        let x = half::f16::from_f32(i as f32 / 7.0);
        [
            (x * x + half::f16::ONE).to_f32(),
            half::f16::from_f64(i as f64 / 3.0).to_f32(),
            half::bf16::from_f32(x.into()).to_f32(),
        ]
    });
}

#[test]
fn sha2_which_asks_for_cpuid() {
    same::<[u8; 32]>(|i| Sha256::digest(&[i as u8; 80][..2 * i]).into());
    same::<[u8; 64]>(|i| Sha512::digest(i.to_le_bytes()).into());
}
