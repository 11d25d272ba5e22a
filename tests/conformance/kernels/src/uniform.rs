//! Correct kernels with a barrier or warp operation under a condition. Each must compile, and its
//! test runs it too.

use warpsmith_device::atomic::Ordering::Relaxed;
use warpsmith_device::{println, *};

fn block_sum(value: u32) -> u32 {
    block::reduce(value, |a, b| a + b)
}

fn warp_sum(value: u32) -> u32 {
    warp::reduce(value, |a, b| a + b)
}

#[inline(never)]
fn sum_if(wanted: bool, value: u32) -> u32 {
    if wanted { block_sum(value) } else { 0 }
}

#[inline(never)]
fn halved(n: u32) -> u32 {
    n / 2
}

#[constant]
pub static ROUNDS: u32 = 3;

static TABLE: [u32; 3] = [2, 0, 5];

#[derive(Clone, Copy, Pod)]
#[repr(C)]
pub struct Settings {
    pub rounds: [u32; 3],
}

/// Each case is a kernel with blocks of 64 that gives every thread a number, from a parameter `n`,
/// a buffer `data` and a shared array `tile`.
macro_rules! cases {
    (|$n:ident, $data:ident, $tile:ident| $($name:ident $body:block)*) => {$(
        #[kernel(block = 64)]
        #[allow(unused_variables, unused_mut)]
        pub fn $name($n: u32, $data: &[u32], out: Disjoint<u32>, mut $tile: Shared<[u32; 64]>) {
            let mut case = || $body;
            let result = case();
            out.into_iter().for_each(|(_, out)| *out = result);
        }
    )*};
}

cases! { |n, data, tile|
    on_block_index { if block::index().x == 1 { block_sum(1) } else { 0 } }
    on_parameter { if n > 2 { block_sum(2) } else { 0 } }
    on_length { if data.len() > 5 && n != 0 { block_sum(1) } else { 0 } }
    loop_to_parameter { (0..n).map(block_sum).sum() }
    loop_to_loaded_length { (0..data[block::rank()]).map(|_| block_sum(1)).sum() }
    loop_over_slice { data[..3].iter().map(|&x| block_sum(x)).sum() }
    loop_in_chunks { data.chunks(64).map(|chunk| block_sum(chunk.get(thread::rank() as usize).copied().unwrap_or(0))).sum() }
    loop_by_steps { (0..n * 64).step_by(64).map(|_| block_sum(1)).sum() }
    loop_over_array { let mut sum = 0; for x in [1, n, 4] { sum += block_sum(x); } sum }
    loop_over_chosen_array { let (a, b) = ([1, n], [n, 2, 3]); (if n > 2 { &b[..] } else { &a[..] }).iter().map(|&x| block_sum(x)).sum() }
    loop_over_local_array { let mut sum = 0; for x in &[1, thread::rank() % 2, n] { sum += block_sum(*x); } sum }
    loop_over_either_array { let (a, b, mut sum) = ([1, n], [n, 2], 0); for x in if n > 2 { &b } else { &a } { sum += block_sum(*x); } sum }
    loop_over_local_adaptors { let (a, mut sum) = ([1, n, 2, 5], 0); for (pair, x) in a.windows(2).zip(a.iter().rev().skip(1)) { sum += block_sum(pair[1] * x); } sum }
    on_local_element { [1, n].get(n as usize % 2).map_or(0, |&x| block_sum(x)) }
    loop_over_listed_arrays { [&data[..2], &tile.read()[..3]][n as usize % 2].iter().rev().map(|_| block_sum(1)).sum() }
    loop_to_constant { (0..*ROUNDS).map(|_| block_sum(1)).sum() }
    loop_to_table_entry { (0..TABLE[block::rank() % 3]).map(|_| block_sum(1)).sum() }
    early_return { if block::rank() >= 2 { return 7; } block_sum(1) }
    break_and_continue {
        let mut sum = 0;
        for i in 0.. {
            if i == n { break; }
            if i == 1 { continue; }
            sum += block_sum(1);
        }
        sum
    }
    on_float_math { if Float::exp(n as f32) > Float::sin(n as f32) { block_sum(1) } else { 0 } }
    on_match { match block::rank() { 0 => block_sum(1), 1 => block_sum(2), _ => 0 } }
    through_calls { sum_if(halved(n) == 1, 1) }
    through_trait_object { let sum: &dyn Fn(u32) -> u32 = &block_sum; sum(1) }
    after_strided_loop { block_sum(block::stride(data.len()).map(|i| data[i]).sum()) }
    after_divergent_loop { let mut count = 0; while count < thread::rank() % 4 { count += 1; } block_sum(count) }
    after_divergent_branch { let x = if thread::rank() < n && n > 1 { data[1] } else { 0 }; if n > 1 { block_sum(x) } else { 0 } }
    after_checks { assert!(data[thread::rank() as usize] < 1000, "{n} is no excuse"); (0..n).map(|_| block_sum(1)).sum() }
    after_printing { if data.is_empty() { println!("{n}"); } (0..n).map(|_| block_sum(1)).sum() }
    on_reduce { let most = block::reduce(thread::rank() % 5, u32::max); (0..most).map(|_| block_sum(1)).sum() }
    on_vote { let mut left = thread::rank() % 3; let mut rounds = 0; while block::sync_any(left > 0) { left = left.saturating_sub(1); rounds += 1; } rounds }
    on_count { if block::sync_count(thread::rank() < 10) == 10 { block_sum(1) } else { 0 } }
    on_broadcast { (0..block::broadcast(thread::rank() + 2)).map(|_| block_sum(1)).sum() }
    on_shared_read { tile.write().set(thread::rank()); let rounds = tile.read()[2]; (0..rounds).map(|_| block_sum(1)).sum() }
    tree_with_cells {
        let (cells, rank) = (tile.cells(), thread::rank() as usize);
        cells[rank].set(1);
        let mut half = block::size() as usize / 2;
        while half > 0 {
            block::sync();
            if rank < half { cells[rank].set(cells[rank].get() + cells[rank + half].get()); }
            half /= 2;
        }
        block::sync();
        cells[0].get()
    }
    on_warp_index { if warp::index() == 1 { warp_sum(1) } else { 0 } }
    on_first_warp { if thread::rank() < 32 { warp_sum(1) } else { 0 } }
    on_declared_x { if thread::index().x / 32 == 1 { warp_sum(1) } else { 0 } }
    on_global_warp { (0..data[thread::global_index().x / 32]).map(|_| warp_sum(1)).sum() }
    on_warp_vote { if warp::any(thread::rank() == 40) { warp_sum(1) } else { 0 } }
    on_warp_shuffle { (0..warp::shuffle(thread::rank() / 16 + 1, 0)).map(|_| warp_sum(1)).sum() }
    on_warp_reduce { (0..warp::reduce(warp::lane() % 3, u32::max)).map(|_| warp_sum(1)).sum() }
    over_ballot { let mut lanes = warp::ballot(warp::lane() < 3); let mut sum = 0; while lanes != 0 { sum += warp::shuffle(warp::lane(), lanes.trailing_zeros()); lanes &= lanes - 1; } sum }
}

#[kernel(block = (32, 2))]
pub fn on_row_and_struct(settings: Settings, lengths: Matrix<u32>, out: Disjoint<u32>) {
    let row = thread::index().y as usize;
    let sum = (0..settings.rounds[row] + lengths[[row, 1]]).map(|_| warp_sum(1)).sum();
    out.into_iter().for_each(|(_, out)| *out = sum);
}

#[kernel]
pub fn layer_norm(input: Matrix<f32>, out: DisjointRows<f32, Warp>) {
    for (r, out) in out {
        let row = input.row(r);
        let mean = |f: &dyn Fn(f32) -> f32| {
            let mine = warp::stride(row.len()).map(|c| f(row[c])).sum::<f32>();
            warp::reduce(mine, |a, b| a + b) / row.len() as f32
        };
        let centre = mean(&|x| x);
        let spread = Float::sqrt(mean(&|x| (x - centre) * (x - centre)) + 1e-5);
        for (c, out) in out {
            *out = (row[c] - centre) / spread;
        }
    }
}

/// Each warp leaves its sum in global memory, and after a barrier the first warp adds them up.
#[kernel]
pub fn through_global_memory(values: &[u32], partial: &[Cell<u32>], total: &Atomic<u32>) {
    let warps = (block::size() / warp::SIZE) as usize;
    let partial = &partial[block::rank() * warps..][..warps];
    let sum = warp_sum(grid::stride(values.len()).map(|i| values[i]).sum());
    if warp::lane() == 0 {
        partial[warp::index() as usize].set(sum);
    }
    block::sync();
    if warp::index() == 0 {
        let sum = warp_sum(partial.get(warp::lane() as usize).map_or(0, Cell::get));
        if warp::lane() == 0 {
            total.fetch_add(sum, Relaxed);
        }
    }
}

/// A scan that goes back and forth between two arrays.
#[kernel(block = 64)]
pub fn double_buffered<'a>(
    out: Disjoint<u32>,
    mut from: Shared<'a, [u32; 64]>,
    mut to: Shared<'a, [u32; 64]>,
) {
    let rank = thread::rank() as usize;
    from.write().set(rank as u32);
    for step in 0..6 {
        let old = from.read();
        to.write().set(old[rank] + rank.checked_sub(1 << step).map_or(0, |earlier| old[earlier]));
        core::mem::swap(&mut from, &mut to);
    }
    let sums = from.read();
    out.into_iter().for_each(|(i, out)| *out = sums[i]);
}

#[kernel]
pub fn segment_sums(input: Segments<u32>, out: Disjoint<u32, Warp>) {
    for (s, out) in out {
        let chunks = input.segment(s).chunks(32);
        out.set(
            chunks
                .map(|chunk| warp_sum(chunk.get(warp::lane() as usize).copied().unwrap_or(0)))
                .sum(),
        );
    }
}

/// Its array is indexed in several ways, and its other fields stay uniform.
#[derive(Clone, Copy)]
struct State<'a> {
    steps: usize,
    sums: [u32; 8],
    values: &'a [u32],
    done: u8,
}

impl State<'_> {
    fn run(&mut self) {
        while usize::from(self.done) < self.steps && self.values[0] != u32::MAX {
            let total = warp::reduce(self.values[usize::from(self.done)] % 16, |a, b| a + b);
            self.sums[warp::lane() as usize % 8] += total;
            self.sums.iter_mut().for_each(|sum| *sum += warp::lane());
            for sum in &mut self.sums[2..] {
                *sum += 1;
            }
            for k in 0..2 {
                self.sums[k as usize] += k + thread::rank();
            }
            self.sums.swap(0, warp::lane() as usize % 8);
            self.sums.swap(warp::lane() as usize % 8, 0);
            self.done += 1;
        }
    }
}

#[kernel(block = 32)]
pub fn field_beside_an_array(steps: usize, values: &[u32], out: Disjoint<[u32; 8]>) {
    let mut first = State { steps, sums: [0; 8], values, done: 0 };
    first.run();
    let mut second = State { steps: steps + 1, ..first };
    second.run();
    for (_, out) in out {
        *out = second.sums;
    }
}

/// Each loop has a barrier, and adds up its indices.
#[kernel(block = B, instances(<64>, <96>))]
pub fn strides_that_the_block_divides<const B: u32>(out: Slot<[usize; 3]>) {
    let total = |i: usize| block::reduce(i, |a, b| a + b);
    let mut sums = [block::stride(384).map(total).sum(), 0, 0];
    for i in block::stride(block::size() as usize * 2) {
        sums[1] += total(i);
    }
    let mut i = thread::rank();
    while i < 192 {
        sums[2] += total(i as usize);
        i += B;
    }
    out.set(sums);
}

/// Each loop has a warp operation, and adds up the values.
#[kernel]
pub fn strides_padded_to_warps(values: &[u32], padded: usize, totals: &[Atomic<u32>]) {
    let add = |which: usize, i: usize| {
        let sum = warp::reduce(values.get(i).copied().unwrap_or(0), u32::wrapping_add);
        if warp::lane() == 0 {
            totals[which].fetch_add(sum, Relaxed);
        }
    };
    for i in grid::stride(values.len().next_multiple_of(32)) {
        add(0, i);
    }
    grid::stride(values.len().div_ceil(32) * 32).for_each(|i| add(1, i));
    for i in block::stride((values.len() + 63) & !63).filter(|_| block::rank() == 0) {
        add(2, i);
    }
    assert_eq!(padded % 32, 0);
    grid::stride(padded).for_each(|i| add(3, i));
}

/// Each loop has a barrier, and adds up the values.
#[kernel(block = 32)]
pub fn own_slices(width: usize, values: &[u32], rows: Matrix<u32>, out: Slot<[u32; 7]>) {
    let (rank, total) =
        (thread::rank() as usize, |value: &u32| block::reduce(*value, u32::wrapping_add));
    let mut sums = [0_u32; 7];
    for value in &values[rank * width..(rank + 1) * width] {
        sums[0] += total(value);
    }
    sums[1] = values[rank * width..][..width].iter().map(total).sum();
    for (value, other) in rows.row(rank).iter().zip(&values[rank * width..][..width]) {
        sums[2] += total(&(value + other)) / 2;
    }
    for value in values.chunks_exact(width).nth(rank).unwrap().iter().rev() {
        sums[3] += total(value);
    }
    let (own, narrow) = (&values[rank * width..rank * width + width], width as u16 as usize);
    for k in 0..own.len() {
        sums[4] += total(&own[own.len() - 1 - k]);
    }
    for i in rank * narrow..(rank + 1) * narrow {
        sums[5] += total(&values.get(i).copied().unwrap_or(0));
    }
    for value in rows.row(rank) {
        sums[6] += total(value);
    }
    out.set(sums);
}
