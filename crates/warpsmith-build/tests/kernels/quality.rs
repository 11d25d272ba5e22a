#![no_std]
use core::sync::atomic::{AtomicU32, Ordering};
use warpsmith_device::*;

#[kernel]
pub fn vec_add(a: &[f32], b: &[f32], c: Disjoint<f32>) {
    for (i, c) in c { *c = a[i] + b[i]; }
}

#[kernel]
pub fn vec_add_unchecked(a: &[f32], b: &[f32], c: Disjoint<f32>) {
    for (i, c) in c { *c = unsafe { a.get_unchecked(i) + b.get_unchecked(i) }; }
}

#[kernel]
pub fn asserting(limit: f32, values: Disjoint<f32>) {
    for (i, value) in values {
        assert!(*value < limit, "größe {i}: {value:.2} is not below {limit}");
        assert_eq!(value.to_bits() & 1, 0);
        *value += limit;
    }
}

#[kernel]
pub fn not_asserting(limit: f32, values: Disjoint<f32>) {
    for (_, value) in values { *value += limit; }
}

#[kernel(block = (32, 8), fma)]
pub fn naive_matmul(n: usize, a: &[f32], b: &[f32], c: DisjointView<f32, 2>) {
    for ([row, column], c) in c {
        let mut sum = 0.0;
        for k in 0..n { sum += a[row * n + k] * b[k * n + column]; }
        *c = sum;
    }
}

#[kernel]
pub fn costly(picks: &[u8], table: &[u32], out: Disjoint<u32>) {
    let mut counts = [0_u32; 256];
    for &pick in picks {
        let weight = table[usize::from(pick)]; // checked
        counts[usize::from(pick)] += weight; // spilled
    }
    for (i, out) in out { *out = counts[i % 256]; }
}

#[kernel]
pub fn schedule(blocks: Disjoint<[u32; 16]>) {
    for (_, block) in blocks {
        let mut w = [0; 64];
        w[..16].copy_from_slice(block);
        for i in 16..64 {
            w[i] = w[i - 16] + (w[i - 15].rotate_right(7) ^ w[i - 15].rotate_right(18) ^ w[i - 15] >> 3) + w[i - 7] + (w[i - 2].rotate_right(17) ^ w[i - 2] >> 10);
        }
        block[0] = w[63];
    }
}

#[kernel]
pub fn table(table: [u32; 16], values: Disjoint<u32>) {
    for (_, value) in values { *value = table[*value as usize % 16]; }
}

#[kernel(fma)]
pub fn saxpy(a: f32, x: Chunks<f32, 4>, y: DisjointChunks<f32, 4>) {
    for (i, mut y) in y {
        let (x, old) = (x.load(i), y.load());
        y.store(core::array::from_fn(|k| a * x[k] + old[k]));
    }
}

#[kernel(block = 64)]
pub fn tiles(out: Disjoint<u32>, mut a: Shared<[u32; 64]>, mut b: Shared<[u32; 64]>) {
    let (left, right, rank) = (a.write(), b.write(), thread::rank());
    left.set(rank);
    right.set(rank * rank);
    let (a, b) = (a.read(), b.read());
    for (i, out) in out { *out = a[i % 64] + b[63 - rank as usize]; }
}

#[kernel(fast_math)]
pub fn by_five(n: u32, x: f32, out: Slot<f32>) {
    let mut x = x;
    unroll!(5, for _ in 0..u64::from(n) * 5 { x = Float::exp2(x); });
    out.set(x);
}

#[kernel(fast_math)]
pub fn whole(x: f32, out: Slot<f32>) {
    let mut x = x;
    unroll!(for i in 0..100 { x = Float::exp2(x * x - i as f32) * x + x * 3.0 - 1.0 / x; });
    out.set(x);
}

#[kernel]
pub fn padded(input: Matrix<f32>, out: DisjointView<f32, 2>) {
    for (index, out) in out.into_iter().take(1) { *out = input.get(index).copied().unwrap_or(0.0); }
}

#[kernel]
pub fn halves(a: f16, values: Disjoint<f16>) {
    for (_, value) in values { *value = *value * a + a; }
}

#[kernel]
pub fn brain_halves(a: bf16, values: Disjoint<bf16>) {
    for (_, value) in values { *value = *value * a + a; }
}

#[kernel]
pub fn ordered(count: &AtomicU32) {
    count.fetch_add(1, Ordering::SeqCst);
}

#[kernel]
pub fn libm_exp(x: f32, out: Slot<f32>) { out.set(libm::expf(x)); }

#[kernel]
pub fn own_exp(x: f32, out: Slot<f32>) { out.set(Float::exp(x)); }

#[kernel(block = (32, 8))]
pub fn stencil(old: Matrix<f32>, new: DisjointView<f32, 2>) {
    for ([y, x], new) in new { *new = old[[y, x + 1]] + old[[y + 2, x + 1]] + old[[y + 1, x + 2]]; }
}

#[kernel]
pub fn gather(values: &[f32], columns: &[u32], x: &[f32], out: Disjoint<f32>) {
    for (i, out) in out { *out = values[i] * x[columns[i] as usize]; }
}

#[kernel(block = 256)]
pub fn total(values: Chunks<f32, 4>, out: Disjoint<f32, Block>) {
    let mut sum = 0.0;
    unroll!(4, for i in grid::stride(values.as_slice().len() / 4) { sum += values.load(i).iter().sum::<f32>(); });
    let sum = block::reduce(sum, |a, b| a + b);
    for (_, out) in out { out.set(sum); }
}

#[kernel(block = 32)]
pub fn commuting(integers: &[u32; 32], floats: &[f32; 32], out: Slot<[u32; 3]>) {
    let (integer, float) = (integers[warp::lane() as usize], floats[warp::lane() as usize]);
    let extremes = warp::reduce(integer, u32::min) ^ warp::reduce(integer, u32::max);
    out.set([extremes, warp::reduce(integer, |a, b| a + b), warp::reduce(float, |a, b| a + b).to_bits()]);
}

#[kernel]
pub fn choosing(m: u32, a: u32, b: u32, values: Disjoint<u32>) {
    for (_, value) in values { *value += (m ^ *value) & a ^ !(m ^ *value) & b; }
}

#[kernel]
pub fn negating(values: Disjoint<f64>) {
    for (_, value) in values { *value = -*value; }
}

fn watch(first: &[u32; 64], seen: &core::cell::Cell<u32>) -> ! {
    loop {
        seen.set(core::hint::black_box(first[seen.get() as usize % 64]));
    }
}

#[kernel(block = 64)]
pub fn reads_for_ever(stuck: u32, mut array: Shared<[u32; 64]>, out: Slot<u32>) {
    let first = array.read();
    if thread::rank() == stuck {
        watch(first, &0.into());
    }
    array.write().set(2);
    out.set(array.read()[7]);
}

#[kernel(block = 64)]
pub fn checks_between_phases(data: &[u32], mut array: Shared<[u32; 64]>, out: Slot<u32>) {
    array.read();
    let value = data[thread::rank() as usize];
    array.write().set(value);
    out.set(array.read()[7]);
}

#[kernel(block = 64)]
pub fn prints_shared_text(failing: u32, mut array: Shared<[u8; 64]>, out: Slot<u8>) {
    let text = unsafe { core::str::from_utf8_unchecked(array.read()) };
    assert!(thread::rank() != failing, "{text} is there");
    array.write().set(2);
    out.set(array.read()[7]);
}
