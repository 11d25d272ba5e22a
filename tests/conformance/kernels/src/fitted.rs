//! Kernels whose fitted entries lose checks or narrow indices. Each runs a function that a test can
//! also call natively.
#![allow(clippy::needless_range_loop)]

#[cfg(not(feature = "same-crate"))]
use core::sync::atomic::{AtomicPtr, Ordering};

use warpsmith_device::*;

pub type Case = fn(&[u32], usize, usize, u32) -> u32;

macro_rules! cases {
    (|$data:ident, $i:ident, $a:ident, $b:ident| $($(#[$cfg:meta])* $name:ident $body:block)*) => {
        $(
            $(#[$cfg])*
            pub mod $name {
                use super::*;

                #[allow(unused_variables)]
                #[inline(always)]
                pub fn native($data: &[u32], $i: usize, $a: usize, $b: u32) -> u32 $body

                #[kernel]
                pub fn run(data: &[u32], a: usize, b: u32, out: Disjoint<u32>) {
                    for (i, out) in out {
                        *out = native(data, i, a, b);
                    }
                }
            }
        )*

        pub const CASES: &[(&str, Case)] = &[$($(#[$cfg])* (stringify!($name), $name::native)),*];
    };
}

#[cfg(not(feature = "same-crate"))]
static NIL: u32 = 9;
#[cfg(not(feature = "same-crate"))]
static HEAD: AtomicPtr<u32> = AtomicPtr::new((&raw const NIL).cast_mut());

fn sum(values: impl Iterator<Item = u32>) -> u32 {
    values.fold(0, u32::wrapping_add)
}

cases! { |data, i, a, b|
    affine { data[i.wrapping_mul(a).wrapping_add(b as usize)] }
    neighbours { if i > 0 && i < a { data[i - 1] ^ data[i + 1] } else { 7 } }
    mirrored { data[a.wrapping_sub(i).wrapping_sub(1)] }
    narrow { data[(i as u32).wrapping_mul(b).wrapping_add(a as u32) as usize] }
    signed { data[(i as i32).wrapping_add(b as i32) as usize] }
    divided { data[(i / (b as usize | 1)).wrapping_add(a % 8) + (i & 3)] }
    clamped { data[i.wrapping_add(b as usize).min(a)] }
    window { sum((a..b.min(9) as usize).map(|k| data[i + k])) }
    stepped { sum((i..a.min(40)).step_by((b as usize).max(1)).map(|k| data[k])) }
    chased { let at = (data[i] >> 29).pow(2) as usize; data[at] ^ data[at + 1] }
    merged {
        let k = match b { 0 => a.wrapping_add(i).wrapping_sub(10), 1 => 20_usize.wrapping_sub(a), _ => 5 };
        data[k.wrapping_sub(5)].wrapping_add(k as u32)
    }
    #[cfg(not(feature = "same-crate"))]
    sentinel { data[i] ^ u32::from(core::ptr::eq(HEAD.load(Ordering::Relaxed), &NIL)) }
    sliced { sum(data[i..a].iter().copied()) }
}
