//! These kernels are too large to be flattened, so their functions are checked one by one.
#![no_std]
#![forbid(unsafe_code)]
use warpsmith_device::*;

/// Defines `$top::call`, which calls `$leaf` 2^24 times.
macro_rules! tree {
    ($top:ident, $leaf:ident, $argument:ty) => {
        mod $top {
            use super::*;
            tree!($argument; $leaf a b c d e f g h i j k l m n o p q r s t u v w call);
        }
    };
    ($argument:ty; $below:ident $name:ident $($above:ident)*) => {
        pub fn $name(argument: $argument) { $below(argument); $below(argument) }
        tree!($argument; $name $($above)*);
    };
    ($argument:ty; $top:ident) => {};
}

fn always(_: u32) { block::sync() }
tree!(to_barrier, always, u32);

#[kernel]
pub fn called_by_some() {
    to_barrier::call(0);
    if thread::rank() < 5 { to_barrier::call(0) } //~ `kernels::called_by_some`
}

fn if_small(x: u32) { if x < 5 { block::sync() } } //~ `kernels::one_argument_varies`
tree!(by_value, if_small, u32);

#[kernel]
pub fn one_argument_varies(n: u32) {
    by_value::call(n);
    by_value::call(thread::rank());
    by_value::call(n);
}

fn if_first_is_small(xs: &[u32; 9]) { if xs[0] < 5 { block::sync() } } //~ `kernels::a_variable_varies`
tree!(by_reference, if_first_is_small, &[u32; 9]);

#[kernel]
pub fn a_variable_varies() {
    by_reference::call(&[thread::rank(); 9]);
}

fn overwrite(x: &mut u32) { block::sync(); *x = thread::rank() }
tree!(writing, overwrite, &mut u32);

#[kernel]
pub fn a_callee_writes() {
    let mut x = 0;
    writing::call(&mut x);
    if x < 5 { block::sync() } //~ `kernels::a_callee_writes`
}

fn if_low(x: &u32) { if (x as *const u32 as usize) < 999 { block::sync() } } //~ `kernels::an_address_shows`
tree!(by_address, if_low, &u32);

#[kernel]
pub fn an_address_shows(n: u32) {
    by_address::call(&n);
}

fn start(tile: &mut Shared<[u32; 64]>) { tile.write(); } //~ different shared arrays in kernel `kernels::two_arrays`
tree!(to_phase, start, &mut Shared<[u32; 64]>);

#[kernel]
pub fn two_arrays<'a>(mut even: Shared<'a, [u32; 64]>, mut odd: Shared<'a, [u32; 64]>) {
    to_phase::call(if thread::rank() % 2 == 0 { &mut even } else { &mut odd });
}

fn again(n: u32) { if n > 0 { again(n - 1); to_barrier::call(n) } }

#[kernel]
pub fn through_recursion(n: u32) {
    to_barrier::call(n);
    again(n); //~ through recursion
}
