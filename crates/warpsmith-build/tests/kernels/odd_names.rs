//! Names and initialisers that Rust allows, and that `ptxas` would not take as LLVM writes them.
#![no_std]
#![allow(non_snake_case, non_upper_case_globals)]

use warpsmith_device::{Slot, constant, kernel};

#[path = "a\"b\\\"c.rs"]
mod quoted;

#[kernel]
pub fn A7() {}

#[kernel]
pub fn named_param_1() {}

#[constant]
pub static named_param_0: u64 = 1;

#[constant]
pub static param0: u64 = 2;

#[constant]
pub static GLOBAL: u64 = 3;

#[unsafe(no_mangle)]
static GENERIC: [u64; 2] = [4, 5];

#[kernel]
pub fn SMEM(x: usize, out: Slot<u64>) {
    out.set(*GLOBAL + GENERIC[x % 2]);
}

#[unsafe(no_mangle)]
#[inline(never)]
fn WARP_SZ(x: u64) -> u64 {
    x * x + *param0
}

#[unsafe(export_name = "7 größe.up")]
#[inline(never)]
fn exported(x: u64) -> u64 {
    x * x + 3
}

struct Pointer(*const u32);
unsafe impl Sync for Pointer {}
static DATA: [u32; 4] = [1, 2, 3, 4];
static AROUND: [Pointer; 2] = [Pointer(DATA.as_ptr().wrapping_sub(3)), Pointer(DATA.as_ptr())];

#[kernel]
pub fn named(x: u64, out: Slot<u64>) {
    let address = AROUND[x as usize % 2].0 as u64;
    out.set(quoted::square(x) + *named_param_0 + WARP_SZ(x) + exported(x) + address);
}
