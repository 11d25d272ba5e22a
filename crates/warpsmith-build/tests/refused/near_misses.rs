//! Kernels that are one step from a form that the compiler accepts, and in which threads do part.
#![no_std]
#![forbid(unsafe_code)]
#![allow(unused)]
use warpsmith_device::*;

#[kernel(block = 256)]
pub fn stride_with_a_rest() {
    for _ in block::stride(1000) { block::sync(); } //~ `kernels::stride_with_a_rest`
}

#[kernel]
pub fn stride_of_any_block() {
    for _ in block::stride(1024) { block::sync(); } //~ `kernels::stride_of_any_block`
}

#[kernel(block = 96)]
pub fn multiple_that_wraps(n: usize) {
    for _ in block::stride(n.wrapping_mul(96)) { block::sync(); } //~ `kernels::multiple_that_wraps`
}

#[kernel(block = 96)]
pub fn mask_of_a_block_of_96(n: usize) {
    for _ in block::stride(n & 96) { block::sync(); } //~ `kernels::mask_of_a_block_of_96`
}

#[kernel(block = 64)]
pub fn padded_to_warps_only(n: usize) {
    for _ in grid::stride(n.next_multiple_of(32)) { block::sync(); } //~ `kernels::padded_to_warps_only`
}

#[kernel]
pub fn padded_to_half_a_warp(n: usize) {
    for _ in grid::stride(n.next_multiple_of(16)) { warp::sync(); } //~ `kernels::padded_to_half_a_warp`
}

#[kernel(block = 64)]
pub fn steps_taken_by_some(flags: &[bool]) {
    let mut i = thread::rank();
    if flags[i as usize] { i += 64; }
    while i < 256 { block::sync(); i += 64; } //~ `kernels::steps_taken_by_some`
}

#[kernel(block = 64)]
pub fn steps_of_half_a_block() {
    let mut i = thread::rank();
    while i < 256 { block::sync(); i += 32; } //~ `kernels::steps_of_half_a_block`
}

#[kernel]
pub fn slices_of_two_lengths(values: &[u32], n: usize) {
    let rank = thread::rank() as usize;
    for _ in &values[rank * n..(rank + 1) * (n + 1)] { block::sync(); } //~ `kernels::slices_of_two_lengths`
}

#[kernel]
pub fn slice_cut_at_the_end(values: &[u32], n: usize) {
    for _ in values.chunks(n).nth(thread::rank() as usize).unwrap() { block::sync(); } //~ `kernels::slice_cut_at_the_end`
}

#[kernel]
pub fn range_that_wraps(n: usize) {
    let first = (thread::rank() as usize).wrapping_mul(n);
    for _ in first..first.wrapping_add(n) { block::sync(); } //~ `kernels::range_that_wraps`
}

#[kernel]
pub fn narrow_index_that_wraps(values: &[u32]) {
    let first = thread::rank() as u8;
    for _ in &values[first.into()..usize::from(first.wrapping_add(4)) + 256] { block::sync(); } //~ `kernels::narrow_index_that_wraps`
}

#[kernel]
pub fn elements_skipped_by_some(values: &[u32], n: usize) {
    let mut own = values[thread::rank() as usize * n..][..n].iter();
    while let Some(&value) = own.next() {
        block::sync(); //~ `kernels::elements_skipped_by_some`
        if value == 0 { own.next(); }
    }
}

#[kernel]
pub fn value_of_the_trip_before(values: &[u32]) {
    let mut last = None;
    for row in values.chunks(32) {
        let own = row[warp::lane() as usize];
        if last.is_some_and(|last| last == own) { warp::sync(); } //~ `kernels::value_of_the_trip_before`
        last = Some(own);
    }
}

#[kernel]
pub fn element_that_some_lack(values: &[u32]) {
    if values.get(thread::rank() as usize).is_some() { block::sync(); } //~ `kernels::element_that_some_lack`
}

#[derive(Clone, Copy, Pod)]
#[repr(C)]
struct State { sums: [u32; 8], steps: u32 }

#[kernel]
pub fn index_that_reaches_the_field(steps: u32) {
    let mut state = State { sums: [0; 8], steps };
    let words: &mut [u32; 9] = bytemuck::cast_mut(&mut state);
    words[warp::lane() as usize % 9] = 1; //~ it may read what this writes
    for _ in 0..state.steps { warp::sync(); } //~ `kernels::index_that_reaches_the_field`
}

#[kernel]
pub fn loop_that_reaches_the_field(steps: u32) {
    let mut state = State { sums: [0; 8], steps };
    let words: &mut [u32; 9] = bytemuck::cast_mut(&mut state);
    for word in &mut words[1..] { *word = warp::lane(); }
    for _ in 0..state.steps { warp::sync(); } //~ `kernels::loop_that_reaches_the_field`
}

#[kernel]
pub fn field_copied_from_the_array(steps: u32) {
    let mut state = State { sums: [0; 8], steps };
    state.sums[warp::lane() as usize % 8] = 1;
    state.steps = state.sums[7];
    for _ in 0..state.steps { warp::sync(); } //~ `kernels::field_copied_from_the_array`
}

#[kernel]
pub fn half_a_group() {
    if Lanes::<4>::index() == 0 { Lanes::<8>::sync(); } //~ may reach a group operation in kernel `kernels::half_a_group`
}

#[kernel]
pub fn one_group_of_a_warp() {
    if Lanes::<16>::any(thread::rank() == 0) { warp::sync(); } //~ `kernels::one_group_of_a_warp`
}

#[kernel]
pub fn another_groups_value() {
    if warp::shuffle(Lanes::<8>::index(), warp::lane() * 8) == 0 { Lanes::<8>::sync(); } //~ `kernels::another_groups_value`
}

#[kernel]
pub fn a_reduction_of_each_group() {
    if Lanes::<8>::reduce(thread::rank(), u32::max) == 7 { Lanes::<16>::sync(); } //~ `kernels::a_reduction_of_each_group`
}

#[kernel]
pub fn part_of_an_active_group() {
    let group = warp::active();
    if Lanes::<8>::index() == 0 { group.sync(); } //~ `kernels::part_of_an_active_group`
}

#[kernel(block = (8, 8))]
pub fn rows_of_eight() {
    if thread::index().y == 0 { Lanes::<16>::sync(); } //~ `kernels::rows_of_eight`
}

#[kernel]
pub fn initialised_by_some(tile: UninitShared<[bool; 64]>) {
    if thread::rank() < 5 { tile.init(|_| true); } //~ `kernels::initialised_by_some`
}

#[kernel]
pub fn names_the_read(flag: &Atomic<u32>) {
    let seen = flag.load(atomic::Ordering::Relaxed); //~ this read of memory that other threads may be writing
    for _ in 0..seen { block::sync(); }
}

#[kernel]
pub fn zipped_with_a_slice(xs: &[f32], out: Disjoint<f32>) {
    for ((_, o), x) in out.into_iter().zip(xs) { *o = 2.0 * x; } //~ through this `zip`, every thread uses the same elements
}

#[kernel]
pub fn zipped_the_other_way(xs: &[f32], out: Disjoint<f32>) {
    xs.iter().map(|x| x + 1.0).zip(out).for_each(|(x, (_, o))| *o = x); //~ through this `zip`
}

#[kernel]
pub fn zipped_after_a_map(xs: &[[f32; 2]], out: DisjointView<f32, 2>) {
    for (o, x) in core::iter::zip(out.into_iter().map(|(_, o)| o), xs) { *o = x[1]; } //~ through this `zip`
}

#[kernel]
pub fn row_zipped_with_its_input(xs: Matrix<f32>, out: DisjointRows<f32, Warp>) {
    for (r, row) in out {
        for ((_, o), x) in row.into_iter().zip(xs.row(r)) { *o = *x; } //~ through this `zip`
    }
}

#[kernel]
pub fn tile_zipped_in_a_loop(xs: &[f32], out: DisjointTiles<f32, 8, 32>) {
    for (_, tile) in out {
        for ((_, o), x) in tile.into_iter().zip(xs) { *o = *x; } //~ through this `zip`
    }
}

#[kernel]
pub fn blocks_zipped_with_rows(xs: &[f32], out: Disjoint<f32, Block>) {
    for ((_, o), row) in out.into_iter().zip(xs.chunks(512)) { //~ through this `zip`
        o.set(block::reduce(block::stride(row.len()).map(|i| row[i]).sum(), f32::max));
    }
}

#[kernel]
pub fn zipped_with_two_slices(xs: &[f32], ys: &[f32], out: Disjoint<f32>) {
    for ((_, o), (x, y)) in out.into_iter().zip(xs.iter().zip(ys)) { *o = x + y; } //~ through this `zip`
}

#[kernel]
pub fn asserted_to_half_a_warp(n: usize) {
    assert!(n % 16 == 0);
    for _ in grid::stride(n) { warp::sync(); } //~ `kernels::asserted_to_half_a_warp`
}

#[kernel]
pub fn asserted_on_one_path(n: usize, is_checked: bool) {
    if is_checked { assert!(n % 32 == 0); }
    for _ in grid::stride(n) { warp::sync(); } //~ `kernels::asserted_on_one_path`
}

#[kernel]
pub fn field_swapped_with_the_array(steps: u32) {
    let mut state = State { sums: [0; 8], steps };
    bytemuck::cast_mut::<_, [u32; 9]>(&mut state).swap(8, warp::lane() as usize % 8);
    for _ in 0..state.steps { warp::sync(); } //~ `kernels::field_swapped_with_the_array`
}
