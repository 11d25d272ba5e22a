//! This compiles. Each marked line has a warning, and no other line may have one.
#![no_std]
#![allow(unused)]
extern crate alloc;
use warpsmith_device::atomic::Ordering::Relaxed;
use warpsmith_device::*;

fn add(a: f32, b: f32) -> f32 { a + b }

#[kernel]
pub fn each_threads_sum(xs: &[f32], total: Slot<f32>) {
    total.set(grid::stride(xs.len()).map(|i| xs[i]).sum()); //~ differs between threads
}

#[kernel]
pub fn each_blocks_sum(xs: &[f32], total: Slot<f32>) {
    total.set(block::reduce(xs[thread::global_rank()], add)); //~ differs between blocks
}

#[kernel(block = 64)]
pub fn each_warps_sum(xs: &[f32], totals: Disjoint<f32, Block>, rows: Disjoint<[u32; 20], Warp>) {
    for (_, total) in totals { total.set(warp::reduce(xs[thread::rank() as usize], add)); } //~ differs between threads
    for (_, row) in rows { row.set([warp::lane(); 20]); } //~ differs between lanes
}

#[kernel(fma)]
pub fn agreed(xs: &[f32], a: Slot<f32>, b: Slot<f32>, c: Slot<u32>, d: Slot<u32>, mut e: Slot<u32>, count: &Atomic<u32>) {
    a.set(block::reduce(block::stride(xs.len()).map(|i| xs[i]).sum(), add) * xs[0] + 1.0);
    b.set(warp::reduce(xs[warp::lane() as usize], add));
    c.set(count.load(Relaxed));
    if thread::global_rank() == 0 { d.set(thread::rank()); }
    if let Some(e) = e.get_mut() { *e = thread::rank(); }
}

#[kernel]
pub fn positions(mut out: Disjoint<u32>, n: usize) {
    for (_, o) in out.iter_mut().skip(1) { *o = 1; } //~ `skip` counts each thread's own elements
    for o in out.iter_mut().map(|(_, o)| o).take(n) { *o = 2; } //~ `take` counts
    for (_, o) in out.iter_mut().step_by(2) { *o = 3; } //~ `step_by` counts
    for (k, (_, o)) in out.iter_mut().enumerate() { *o = k as u32; } //~ `enumerate` counts
}

#[kernel(block = (32, 4))]
pub fn right_uses(xs: &[f32], mut out: Disjoint<f32>, other: Disjoint<f32>, tiles: DisjointTiles<f32, 8, 32>, image: DisjointView<f32, 2>) {
    for (t, x) in xs.iter().enumerate().skip(1) {
        for ((_, a), i) in out.iter_mut().zip(grid::stride(xs.len())) { *a += xs[i] * x + xs[t]; }
    }
    for ((i, a), (_, b)) in out.into_iter().zip(other).filter(|((i, _), _)| *i > 0) { *a = *b + xs[i]; }
    let mut own = [thread::rank() as f32; 2];
    for (_, mut tile) in tiles {
        for (k, ([row, _], o)) in tile.iter_mut().enumerate() { own[k] += *o + xs[row]; }
        for ((_, o), sum) in tile.into_iter().zip(&own) { *o = *sum; }
    }
    for (k, ([row, _], o)) in image.into_iter().enumerate() { *o = own[k % 2] + xs[row]; }
}

#[kernel]
pub fn other_counters_beside_a_zip(xs: &[f32], rows: DisjointRows<f32, Block>, sums: Disjoint<f32, Block>) {
    let mut trip = 0;
    for ((_, row), (_, sum)) in rows.into_iter().zip(sums) {
        sum.set(block::reduce(row.into_iter().map(|(_, x)| *x * xs[trip]).sum(), add));
        trip += 1;
    }
}

#[kernel]
pub fn counts_as_indices(xs: &[f32], mut out: Disjoint<f32>, rows: DisjointRows<f32, Warp>, cells: &[Cell<f32>]) {
    for (k, (_, o)) in out.iter_mut().enumerate() { *o = xs[k]; } //~ through this `enumerate`
    for (_, row) in rows { for (k, (_, o)) in row.into_iter().enumerate() { *o = xs[k]; } } //~ through this `enumerate`
    for (i, o) in grid::stride(xs.len()).zip(cells) { o.set(xs[i]); } //~ through this `zip`
}

#[kernel]
pub fn counts_of_trips(xs: &[f32], sums: &[Atomic<f32>], out: Disjoint<[f32; 3]>, mut bins: Disjoint<f32>) {
    for (k, i) in block::stride(xs.len()).enumerate() { sums[k].fetch_add(xs[i], Relaxed); }
    for (k, (_, o)) in bins.iter_mut().enumerate() { *o = xs[if *o > 0.0 { k } else { 0 }]; }
    out.into_iter().flat_map(|(_, it)| it).enumerate().for_each(|(k, o)| *o *= xs[k % 3]);
}

#[kernel]
pub fn adaptors_inside_a_zip(w: &[f32], mut a: Disjoint<[f32; 3]>, mut b: Disjoint<f32>) {
    for ((_, a), (_, b)) in a.iter_mut().zip(b.iter_mut()) { for (k, a) in a.iter().enumerate() { *b += a * w[k]; } }
    for ((_, a), (_, b)) in a.iter_mut().zip(b.iter_mut()) { for (x, y) in w.iter().zip(&w[1..]) { *b += a[0] * x * y; } }
}

#[kernel]
pub fn zips_with_the_threads_own(xs: Matrix<u32>, mut out: Disjoint<u32>, rows: DisjointRows<u32, Warp>) {
    let mut own = alloc::vec![0; 4];
    own[0] = thread::rank();
    for ((_, o), x) in out.iter_mut().zip(&own) { *o = *x; }
    for (r, row) in rows {
        for ((_, o), x) in row.into_iter().zip(xs.row(r).iter().skip(warp::lane() as usize).step_by(32)) { *o = *x; }
    }
}

#[kernel]
pub fn guarded(xs: &[f32], total: Slot<f32>) {
    let i = thread::global_rank();
    if i < xs.len() { total.set(xs[i]); } //~ differs between threads
}

#[kernel(block = 256)]
pub fn reductions_by_hand(xs: &[f32], warps: Disjoint<f32, Warp>, blocks: Disjoint<f32, Block>, mut sums: Shared<[f32; 32]>) {
    let mut sum = xs[thread::global_rank()];
    for bits in [16, 8, 4, 2, 1] { sum += warp::shuffle_xor(sum, bits); }
    for (_, out) in warps { out.set(sum); }
    let sums = sums.cells();
    if warp::lane() == 0 { sums[warp::index() as usize].set(sum); }
    block::sync();
    let total = warp::reduce(sums[warp::lane() as usize].get(), add);
    for (_, out) in blocks { out.set(total); }
}
