//! Kernels in which the optimiser would like to treat the threads of a block differently.

use warpsmith_device::{Disjoint, Float, Shared, block, kernel, thread};

/// Computes `operation` once in the source, between two branches on one condition. LLVM joins those
/// by copying the operation, and in the first warp's copy it knows that `bits` is 0.
#[inline(always)]
fn in_two_copies(bits: u32, out: Disjoint<[u32; 3]>, operation: impl Fn(f32) -> f32) {
    let mut mine = out.into_iter().next().map(|(_, mine)| mine);
    let is_known = (thread::rank() < 32) & (bits == 0);
    let mine = mine.as_mut().expect("the launch has a place for each thread");
    if is_known {
        mine[1] = 1;
    }
    let result = operation(f32::from_bits(bits)).to_bits();
    if is_known {
        mine[2] = 1;
    }
    let votes = if result >> 22 & 1 == result >> 31 { block::sync_count(true) } else { 0 };
    mine[0] = result ^ votes;
}

macro_rules! cases {
    ($(#[$options:meta] $name:ident $operation:expr;)*) => {$(
        #[$options]
        pub fn $name(bits: u32, out: Disjoint<[u32; 3]>) {
            in_two_copies(bits, out, $operation);
        }
    )*};
}

cases! {
    #[kernel(block = 64)] quotient |x| x / (x + x);
    #[kernel(block = 64)] root |x| Float::sqrt(x - 1.0);
    #[kernel(block = 64)] narrowed |x| (f64::from(x) * f64::INFINITY) as f32;
    #[kernel(block = 64)] zeros |x| (-x).max(x).min(-x);
    #[kernel(block = 64, fast_math)] approximate |x| Float::ln(x + 0.3) * (1.0 / (x + 0.7));
}

/// The thread that fails reads the array in its first phase, which the others must not end early.
#[kernel(block = 64)]
pub fn reads_in_a_panic(failing: u32, mut array: Shared<[u32; 64]>, out: Disjoint<u32>) {
    array.write().set(1);
    let first = array.read();
    assert!(thread::rank() != failing, "saw {}", first[0]);
    array.write().set(2);
    let second = array.read();
    out.into_iter().for_each(|(i, out)| *out = second[63 - i % 64]);
}
