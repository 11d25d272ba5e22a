//! `mma.sync`, `ldmatrix` and `stmatrix`.

use warpsmith_device::mma::{self, Half, Pair};
use warpsmith_device::{Disjoint, Shared, bf16, block, f16, kernel, warp};

/// Multiplies the four 8×8 matrices of `a` by the two of `b`, and then the first two by the first.
#[kernel(arch = "sm_80", block = 32, instances(<f16>, <bf16>))]
pub fn products<T: Half>(
    matrices: &[[T; 8]],
    sums: Disjoint<[[f32; 4]; 2]>,
    mut rows: Shared<[[T; 8]; 48]>,
) {
    for (index, row) in rows.write() {
        *row = matrices[index];
    }
    let (rows, lane) = (rows.read(), warp::lane() as usize);
    let (a, b) = (&rows[lane], &rows[32 + lane % 16]);
    let deep = mma::m16n8k16(mma::load(a), mma::load_transposed(b), [1.0, 2.0, 3.0, 4.0]);
    let shallow = mma::m16n8k8(mma::load(a), mma::load_transposed::<T, 1>(b)[0], [0.0; 4]);
    for (_, sums) in sums {
        *sums = [deep, shallow];
    }
}

/// Multiplies a matrix of 16×8 threes by one of 8×8 twos, on any GPU.
#[kernel(block = 32)]
pub fn turing(sums: Disjoint<[f32; 4]>) {
    let pair = |value| Pair::new([f16::from_f32(value); 2]);
    let product = mma::m16n8k8([pair(3.0); 2], pair(2.0), [0.0; 4]);
    for (_, sums) in sums {
        *sums = product;
    }
}

/// Rounds each lane's pairs, and stores them as 4, 2 and 1 matrices of 8×8.
#[kernel(arch = "sm_90", block = 32, instances(<f16>, <bf16>))]
pub fn stores<T: Half>(
    pairs: &[[[f32; 2]; 4]],
    out: Disjoint<[T; 8]>,
    mut rows: Shared<[[T; 8]; 56]>,
) {
    let (start, lane) = (rows.raw(), warp::lane() as usize);
    let [a, b, c, d] = pairs[lane].map(Pair::round);
    // SAFETY: the warp is the block, and each store has rows of its own.
    unsafe {
        mma::store(start.add(lane), [a, b, c, d]);
        mma::store(start.add(32 + lane % 16), [d, c]);
        mma::store(start.add(48 + lane % 8), [b]);
    }
    block::sync();
    let rows = rows.read();
    for (index, out) in out {
        *out = rows[index];
    }
}

/// Loads an 8×8 matrix whose rows all start at element `start`.
#[kernel(block = 32)]
pub fn load_from(start: usize, out: Disjoint<[f16; 2]>, mut values: Shared<[f16; 64]>) {
    let [pair] = mma::load(values.read()[start..].first_chunk().unwrap());
    for (_, out) in out {
        *out = pair.get();
    }
}
