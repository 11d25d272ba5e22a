//! Kernels written as for Rust CUDA, which leave `#![no_std]` to the builder.
#![allow(clippy::missing_safety_doc, unexpected_cfgs, static_mut_refs)]

use core::mem::MaybeUninit;
use core::sync::atomic::Ordering::{AcqRel, Relaxed};

use cuda_std::atomic::{intrinsics as raw, mid, AtomicF32};
use cuda_std::glam::Vec4;
use cuda_std::prelude::*;
use cuda_std::warp::{self, WarpReductionOp};
use cuda_std::{
    address_space, gpu_only, intrinsics, mem, shared, shared_array, FloatExt, GpuFloat,
};

/// Has padding, and is not `Pod`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Padded(pub bool, pub u32);

#[kernel]
#[no_mangle]
pub unsafe fn parameters<'a>(
    small: u8,
    slice: &'a [u16],
    _nothing: (),
    text: &str,
    reference: &'a Padded,
    padded: Padded,
    (wide, vector): (u128, Vec4),
    optional: Option<&u32>,
    out: *mut [u64],
) {
    let values = [
        small.into(),
        slice.iter().map(|&x| u64::from(x)).sum(),
        text.chars().count() as u64,
        reference.1.into(),
        u64::from(padded.0) + u64::from(padded.1),
        (wide.count_ones() as f32 + vector.element_sum()) as u64,
        optional.map_or(0, |&x| x.into()),
        out.len() as u64,
    ];
    (*out).copy_from_slice(&values);
}

#[kernel]
pub unsafe fn __indices(out: *mut [u32; 4]) {
    let at = thread::index_3d();
    *out.add(thread::index() as usize) = [at.x, at.y, at.z, thread::first().into()];
}

#[address_space(constant)]
#[no_mangle]
static WEIGHTS: [u32; 2] = [100, 10_000];

#[address_space(global)]
static mut LAUNCHES: u32 = 5;

#[gpu_only]
unsafe fn space_of<T>(pointer: *const T) -> u32 {
    use cuda_std::ptr::is_in_address_space;
    use cuda_std::ptr::AddressSpace::{Constant, Global, Local, Shared};
    let mut spaces = [Global, Shared, Constant, Local].into_iter();
    spaces.position(|space| is_in_address_space(pointer, space)).unwrap() as u32
}

/// Each thread of a block of 64 reads what its mirror image wrote to three shared arrays.
#[kernel]
pub unsafe fn memories(out: *mut u32, facts: *mut [u32; 6]) {
    #[address_space(shared)]
    static mut FIRST: [MaybeUninit<u32>; 64] = [MaybeUninit::uninit(); 64];
    let (second, third) = (shared_array![u8; 64], shared::dynamic_shared_mem::<u64>());

    let (me, id) = (thread::thread_idx_x() as usize, thread::index_1d());
    FIRST[me].write(id);
    *second.add(me) = id as u8 % 7;
    *third.add(me) = u64::from(id % 3);
    let odd = thread::sync_threads_count(id % 2);
    *out.add(id as usize) = FIRST[63 - me].assume_init()
        + WEIGHTS[0] * u32::from(*second.add(63 - me))
        + WEIGHTS[1] * *third.add(63 - me) as u32;
    if thread::first() {
        LAUNCHES += 1;
        let places = space_of(FIRST.as_ptr()) + space_of(second) + space_of(third);
        *facts = [
            LAUNCHES,
            odd,
            mem::dynamic_smem_size(),
            places,
            space_of(&WEIGHTS),
            space_of(&LAUNCHES),
        ];
    }
}

/// The lower 24 lanes of a warp work together.
#[kernel]
pub unsafe fn lanes(out: *mut [u64; 12]) {
    let (lane, mask) = (warp::lane_id(), 0xff_ffff);
    if lane >= 24 {
        return;
    }
    warp::sync_warp(mask);
    let (up, in_range) = warp::warp_shuffle_up(mask, lane as u8, 3, 8);
    *out.add(lane as usize) = [
        up.into(),
        in_range.into(),
        warp::warp_shuffle_down(mask, f64::from(lane), 2, 4).0 as u64,
        (warp::warp_shuffle_xor(mask, u128::from(lane) << 100, 1, 32).0 >> 100) as u64,
        warp::warp_shuffle_idx(mask, f16::from_f32(lane as f32), 5, 8).0.to_f32() as u64,
        warp::warp_vote_ballot(mask, lane % 2 == 1).into(),
        u64::from(warp::warp_vote_all(mask, lane < 24))
            + 2 * u64::from(warp::warp_vote_all(mask, lane < 23)),
        u64::from(warp::warp_vote_any(mask, lane == 9))
            + 2 * u64::from(warp::warp_vote_any(mask, lane == 30)),
        warp::warp_match_any(mask, (lane / 8) as f32 / 4.0).into(),
        u64::from(
            warp::warp_match_all(mask, 7_i64).unwrap_or(0)
                + warp::warp_match_all(mask, lane).unwrap_or(1),
        ),
        warp::warp_reduce(mask, lane, WarpReductionOp::Add).into(),
        warp::warp_reduce(mask, 5 - lane as i32, WarpReductionOp::Min) as u64,
    ];
}

#[kernel]
pub unsafe fn atomics(floats: &[AtomicF32], words: *mut i32) {
    let id = thread::index_1d() as i32;
    floats[0].fetch_add(0.5, Relaxed);
    floats[1].fetch_or(-0.0, AcqRel);
    mid::atomic_fetch_min_i32_device(words, Relaxed, -id);
    raw::atomic_fetch_sub_acqrel_i32_system(words.add(1), 2);
    if mid::atomic_compare_and_swap_i32_device(words.add(2), 0, 9, Relaxed) == 0 {
        raw::atomic_fetch_add_volatile_i32_device(words.add(3), 1);
    }
}

#[kernel]
pub unsafe fn arithmetic(x: &[f32; 4], out: *mut [f32; 4]) {
    *out = [x[0] * x[0] - x[1], x[2] * 0.5, x[0] / x[3], GpuFloat::sqrt(x[3])];
}

#[kernel]
pub unsafe fn functions(x: f32, out: *mut [f32; 8]) {
    *out = [
        libm::sinf(x),
        GpuFloat::sin(x),
        intrinsics::fdiv_rd(1.0, x),
        intrinsics::fdiv_ru(1.0, x),
        intrinsics::double2int_rd(f64::from(x) / -2.0) as f32,
        intrinsics::byte_perm(0x0403_0201, 0x0807_0605, x as i32 | 0x88c8) as u16 as f32,
        FloatExt::gamma(x),
        (x + 0.5).sinpi(),
    ];
}

#[kernel]
pub unsafe fn settings(out: *mut [u8; 4]) {
    let flags = [
        cfg!(target_feature = "compute_61"),
        cfg!(target_feature = "compute_75"),
        cfg!(target_feature = "compute_80"),
        cfg!(feature = "extra"),
    ];
    *out = flags.map(u8::from);
}

#[kernel]
pub unsafe fn asserts(x: u32) {
    let boxed: Vec<u32> = (0..x).collect();
    assert_ne!(boxed.len(), 0);
    println!("{} is 100%s of {x}", boxed.len());
    cuda_std::assert_eq!(x % 2, 0);
}
