#![no_std]
#![forbid(unsafe_code)]
#![allow(unused)]
use core::sync::atomic::Ordering::Relaxed;
use warpsmith_device::*;

#[kernel]
pub fn in_branch() {
    if thread::rank() < 5 { //~ may go differently among the threads of the block
        block::sync(); //~ may reach a barrier in kernel `kernels::in_branch`
    }
}

#[kernel]
pub fn in_both_arms(mut tile: Shared<[u32; 64]>) {
    if thread::rank() % 2 == 0 { tile.write(); } else { tile.read(); } //~ `kernels::in_both_arms`
}

#[kernel]
pub fn after_return(n: u32) {
    if thread::rank() >= n { return; } //~ may go differently
    block::sync(); //~ `kernels::after_return`
}

#[kernel]
pub fn in_a_threads_loop(out: Disjoint<u32>) {
    for _ in out { block::sync(); } //~ `kernels::in_a_threads_loop`
}

#[kernel]
pub fn before_break() {
    for i in 0..9 {
        block::sync(); //~ `kernels::before_break`
        if i == thread::rank() { break; } //~ may go differently
    }
}

#[inline(never)]
fn helper() { block::sync() }

#[kernel]
pub fn through_call() {
    if warp::index() == 0 { helper(); } //~ `kernels::through_call`
}

#[kernel]
pub fn counted_in_a_divergent_loop() {
    let mut count = 0;
    while count < thread::rank() { count += 1; }
    for _ in 0..count { block::sync(); } //~ `kernels::counted_in_a_divergent_loop`
}

#[kernel]
pub fn set_in_a_branch() {
    let mut wanted = false;
    if thread::rank() == 3 { wanted = true; }
    if wanted { block::sync(); } //~ `kernels::set_in_a_branch`
}

#[kernel]
pub fn through_an_array(i: usize) {
    let mut flags = [false; 8];
    flags[thread::rank() as usize % 8] = true;
    if flags[i] { block::sync(); } //~ `kernels::through_an_array`
}

#[kernel]
pub fn through_a_hidden_pointer() {
    let mut flag = false;
    *core::hint::black_box(&mut flag) = thread::rank() == 0;
    if flag { block::sync(); } //~ `kernels::through_a_hidden_pointer`
}

#[kernel]
pub fn on_a_threads_load(flags: &[u32]) {
    if flags[thread::rank() as usize] == 0 { block::sync(); } //~ `kernels::on_a_threads_load`
}

#[kernel]
pub fn on_an_atomic(flag: &Atomic<u32>) {
    if flag.load(Relaxed) == 0 { block::sync(); } //~ `kernels::on_an_atomic`
}

#[kernel]
pub fn on_a_cell(mut tile: Shared<[u32; 1]>) {
    if tile.cells()[0].get() == 0 { block::sync(); } //~ `kernels::on_a_cell`
}

#[kernel]
pub fn on_the_clock() {
    if thread::clock() % 2 == 0 { block::sync(); } //~ `kernels::on_the_clock`
}

#[kernel]
pub fn on_a_warps_vote() {
    if warp::any(thread::rank() == 0) { block::sync(); } //~ `kernels::on_a_warps_vote`
}

#[kernel]
pub fn on_a_reduction_that_cheats() {
    if block::reduce(1, |_, _| thread::rank()) == 0 { block::sync(); } //~ `kernels::on_a_reduction_that_cheats`
}

#[kernel]
pub fn before_a_panic() {
    if thread::rank() == 0 { block::sync(); panic!(); } //~ `kernels::before_a_panic`
}

#[kernel]
pub fn in_an_endless_loop() {
    if thread::rank() == 0 { loop { block::sync(); } } //~ `kernels::in_an_endless_loop`
}

/// A phase has no guard, but a user's own may be forgotten.
struct Guard;
impl Drop for Guard {
    fn drop(&mut self) { block::sync() } //~ `kernels::forgotten_guard`
}

#[kernel]
pub fn forgotten_guard() {
    let guard = Guard;
    if thread::rank() == 0 { core::mem::forget(guard); }
}

#[kernel]
pub fn swapped_by_some<'a>(mut a: Shared<'a, [u32; 64]>, mut b: Shared<'a, [u32; 64]>) {
    if thread::rank() % 2 == 1 { core::mem::swap(&mut a, &mut b); }
    a.write().set(1); //~ different shared arrays in kernel `kernels::swapped_by_some`
}

#[kernel]
pub fn picked_from_a_list<'a>(a: Shared<'a, [u32]>, b: Shared<'a, [u32]>) {
    [a, b][thread::rank() as usize % 2].write(); //~ different shared arrays in kernel `kernels::picked_from_a_list`
}

trait Phase { fn start(&mut self); }
impl Phase for Shared<'_, [u32; 64]> {
    fn start(&mut self) { self.write(); }
}

#[kernel]
pub fn picked_behind_a_trait_object(mut a: Shared<[u32; 64]>, mut b: Shared<[u32; 64]>) {
    let picked: &mut dyn Phase = if thread::rank() == 0 { &mut a } else { &mut b };
    picked.start(); //~ `kernels::picked_behind_a_trait_object`
}

#[kernel]
pub fn through_a_pointer() {
    let steps: [fn(); 2] = [block::sync, || {}];
    steps[thread::rank() as usize % 2](); //~ through a function pointer
}

fn descend(depth: u32) {
    if depth > 0 { descend(depth - 1); block::sync(); }
}

#[kernel]
pub fn through_recursion() {
    descend(thread::rank()); //~ through recursion
}

#[kernel]
pub fn half_a_warp() {
    if thread::rank() < 16 { warp::any(true); } //~ may reach a warp operation in kernel `kernels::half_a_warp`
}

#[kernel]
pub fn undeclared_rows() {
    if thread::index().y == 0 { warp::sync(); } //~ `kernels::undeclared_rows`
}

#[kernel]
pub fn shifted_rank() {
    if (thread::rank() + 1) / 32 == 0 { warp::sync(); } //~ `kernels::shifted_rank`
}

#[kernel]
pub fn on_a_neighbours_value() {
    if warp::shuffle_xor(thread::rank(), 1) == 0 { warp::sync(); } //~ `kernels::on_a_neighbours_value`
}

#[kernel]
pub fn part_of_a_group() {
    let group = warp::active();
    if group.rank() > 0 { group.sync(); } //~ only some lanes of a group may reach an operation on it in kernel `kernels::part_of_a_group`
}

#[kernel]
pub fn group_from_a_loop() {
    let mut i = 0;
    let group = loop {
        let group = warp::active();
        if i == warp::lane() { break group; }
        i += 1;
    };
    group.sync(); //~ `kernels::group_from_a_loop`
}

#[kernel]
pub fn some_blocks() {
    if block::rank() == 0 { grid::sync(); } //~ may reach a grid barrier in kernel `kernels::some_blocks`
}

fn repeat(times: u32, step: &mut dyn FnMut()) {
    if times > 0 { repeat(times - 1, step); step(); }
}

#[kernel]
pub fn through_a_recursive_functions_callback(times: u32) {
    if thread::rank() < 32 { repeat(times, &mut block::sync); } //~ `kernels::through_a_recursive_functions_callback`
}

struct Sets<'a>(&'a core::cell::Cell<bool>);
impl core::fmt::Display for Sets<'_> {
    fn fmt(&self, _: &mut core::fmt::Formatter<'_>) -> core::fmt::Result { Ok(self.0.set(thread::rank() < 32)) }
}

#[kernel]
pub fn set_by_a_formatter() {
    let flag = core::cell::Cell::new(false);
    print!("{}", Sets(&flag));
    if flag.get() { block::sync(); } //~ `kernels::set_by_a_formatter`
}

struct Waits;
impl core::fmt::Display for Waits {
    fn fmt(&self, _: &mut core::fmt::Formatter<'_>) -> core::fmt::Result { Ok(block::sync()) } //~ through a formatter
}

#[kernel]
pub fn in_a_panics_operand() {
    if thread::rank() < 32 { panic!("{}", Waits); }
}

#[inline(never)]
fn divide(a: f32, b: f32) -> f32 { a / b }

#[kernel]
pub fn under_the_gpus_nan() {
    if divide(0.0, 0.0).to_bits() == 0x7fff_ffff && thread::rank() < 32 { block::sync(); } //~ `kernels::under_the_gpus_nan`
}

#[kernel(fma)]
pub fn on_a_sum_that_may_be_fused(a: f32, b: f32) {
    let sum = a * b - 1.0; //~ with `fma`, this may round once
    if sum != 0.0 { block::sync(); } //~ `kernels::on_a_sum_that_may_be_fused`
}

#[kernel]
pub fn after_an_endless_arm() {
    if thread::rank() == 0 { loop {} }
    block::sync(); //~ `kernels::after_an_endless_arm`
}

#[kernel(block = 32)]
pub fn product_in_branch(pair: mma::Pair<f16>, out: Slot<[f32; 4]>) {
    if warp::lane() < 16 { out.set(mma::m16n8k8([pair; 2], pair, [0.0; 4])); } //~ `kernels::product_in_branch`
}

#[kernel(block = 32)]
pub fn matrices_in_branch(mut rows: Shared<[[f16; 8]; 8]>) {
    let rows = rows.read();
    if warp::lane() < 8 { mma::load::<_, 1>(&rows[0]); } //~ `kernels::matrices_in_branch`
}

#[kernel(arch = "sm_90", cluster = 2)]
pub fn one_block_of_a_cluster() {
    if cluster::rank() == 0 { cluster::sync(); } //~ may reach a cluster barrier
}

#[kernel(arch = "sm_90", cluster = 2)]
pub fn on_a_shared_address(mut tile: Shared<[u32; 4]>) {
    if tile.read().as_ptr() as usize >> 24 & 1 == 0 { cluster::sync(); } //~ `kernels::on_a_shared_address`
}

#[kernel(arch = "sm_90", cluster = 2)]
pub fn on_the_order_of_two_spaces(data: &[u32], tile: RawShared<u32>) {
    if tile.as_ptr().cast::<u32>().cast_const() < data.as_ptr() { cluster::sync(); } //~ `kernels::on_the_order_of_two_spaces`
}

#[kernel]
pub fn on_a_listed_address(i: usize, data: &[u32; 4], mut tile: Shared<[u32; 4]>) {
    let arrays = [data, tile.read()];
    if arrays[i].as_ptr().addr() >> 24 & 1 == 0 { grid::sync(); } //~ `kernels::on_a_listed_address`
}

#[kernel]
pub fn on_a_stack_address(n: u32) {
    if (&raw const n).addr() & 16 == 0 { block::sync(); } //~ `kernels::on_a_stack_address`
}

#[kernel(arch = "sm_90", cluster = 2)]
pub fn on_a_wrapped_null(back: usize, mut tile: Shared<[u32; 4]>) {
    if tile.read().as_ptr().wrapping_byte_sub(back).is_null() { cluster::sync(); } //~ `kernels::on_a_wrapped_null`
}

#[kernel]
pub fn on_neighbouring_locals(n: u32) {
    let (a, b) = ([n; 4], [n + 1; 4]);
    if a.as_ptr_range().end == b.as_ptr() { block::sync(); } //~ `kernels::on_neighbouring_locals`
}
