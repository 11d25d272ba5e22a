//! For each fault of another compiler, a kernel whose PTX would show it.
#![no_std]

use warpsmith_device::{Slot, asm, kernel};

/// The two elements are as many bytes apart as the index has values, several times over.
macro_rules! wrapping {
    ($($name:ident: $index:ty),*) => {$(
        #[kernel]
        pub fn $name(table: &[u64; 1 << <$index>::BITS], x: $index, out: Slot<[u64; 2]>) {
            let top: $index = 1 << (<$index>::BITS - 1);
            let i = x & (top + 1);
            out.set([top / 2, top / 4].map(|back| table[i.wrapping_sub(back) as usize]));
        }
    )*};
}
wrapping!(byte_indices: u8, short_indices: u16, word_indices: u32);

#[kernel]
pub fn neighbouring_indices(table: &[[f32; 4]; 1 << 20], x: u32, y: u32, out: Slot<f32>) {
    let i = (x & 0xffff) + (y & 0xff);
    out.set([0, 1, 2, 3].map(|step| table[(i + step) as usize][0]).iter().sum());
}

#[kernel]
pub fn short_negation(x: &i16, out: Slot<i32>) {
    out.set(x.wrapping_neg().into());
}

#[kernel]
pub fn short_magnitude(x: &i16, y: &i16, out: Slot<u32>) {
    out.set((x.wrapping_abs() < *y).into());
}

#[inline(never)]
fn carries(a: u16, b: i8) -> bool {
    a.overflowing_add(b as u16).1
}

#[kernel]
pub fn byte_argument(a: u16, b: i8, out: Slot<u32>) {
    out.set(core::hint::black_box(carries as fn(u16, i8) -> bool)(a, b).into());
}

#[kernel]
pub unsafe fn narrow_store(x: f32, out: *mut u16) {
    // SAFETY: the kernel is only compiled, and never launched.
    unsafe { *out = (x * 3.0).to_bits() as u16 }
}

#[kernel]
pub fn flag_bits(x: &u32, out: Slot<u64>) {
    out.set(((x >> 31) as f32).to_bits().into());
}

#[kernel]
pub fn negated_minimum(x: &[i32; 3], out: Slot<i32>) {
    out.set(x[0].wrapping_neg().min(x[1]).min(x[2]));
}

#[kernel]
pub fn subtracted_maximum(x: &[i16; 4], out: Slot<i16>) {
    out.set(x[3].wrapping_sub(x[0]).max(x[1]).max(x[2]));
}

#[kernel]
pub fn plain_minimum(x: &[i32; 3], out: Slot<i32>) {
    out.set(x[0].min(x[1]).min(x[2]));
}

#[kernel(arch = "sm_90")]
pub fn rectified_minimum(x: &[i32; 3], out: Slot<i32>) {
    out.set(x[1].min(x[0].wrapping_neg()).min(x[2]).max(0));
}

#[kernel]
pub fn wrapping_byte_address(table: &[u8; 1 << 16], x: &u16, out: Slot<u8>) {
    out.set(table[usize::from(x.wrapping_add(5))]);
}

/// If a `.loc` is left inside this statement, the module does not parse, and every check fails.
#[kernel]
pub fn long_statement(x: u32, out: Slot<u32>) {
    let sum;
    // SAFETY: the instruction touches only these registers.
    unsafe { asm!("add.u32 {}, {},", "WARP_SZ;", out(reg32) sum, in(reg32) x) };
    out.set(sum);
}

#[kernel]
pub fn large_steps(start: u32, trips: u32, out: Slot<u32>) {
    const STEP: u32 = 0xc000_0000;
    let (mut counter, mut hash) = (start, trips);
    while counter != start.wrapping_add(STEP.wrapping_mul(trips)) {
        counter = counter.wrapping_add(STEP);
        hash = hash.wrapping_mul(hash) ^ 7;
    }
    out.set(hash);
}
