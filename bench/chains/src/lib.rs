//! The benchmark's parallel iterators and sorts. They are a crate of their own because `compile_kernels!` runs
//! rustc on its crate twice.
#![forbid(unsafe_code)]

pub mod cpu;
pub mod gpu;

// A debug build has overflow checks, so there is nothing to compare.
#[cfg(not(debug_assertions))]
warpsmith::compile_kernels!();

/// A random number that depends on the `index` alone.
#[inline]
pub fn random(index: usize) -> u32 {
    let mixed = (index as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let mixed = (mixed ^ mixed >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    ((mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb) >> 32) as u32
}

/// As [`random`], from 0 up to 1.
#[inline]
pub fn fraction(index: usize) -> f32 {
    (random(index) >> 8) as f32 / (1 << 24) as f32
}
