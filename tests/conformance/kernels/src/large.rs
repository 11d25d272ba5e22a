use core::panic::Location;

use warpsmith_device::atomic::Ordering::Relaxed;
use warpsmith_device::*;

/// Follows 200 links, and stores the number of each step before it takes it.
#[kernel]
pub fn chase(links: &[u32], out: Disjoint<[u32; 2]>) {
    for (mut at, out) in out {
        unroll!(for step in 0..200 {
            out[0] = step;
            at = links[at] as usize;
        });
        out[1] = at as u32;
    }
}

/// Defines `$top`, which has 2^24 chains of calls to `$leaf`. It takes the one that the bits of `path`
/// choose, and adds to `x` one for each bit that is set.
macro_rules! tree {
    ($top:ident, $leaf:ident, $state:ty) => {
        mod $top {
            use super::*;
            tree!($state; $leaf a b c d e f g h i j k l m n o p q r s t u v w call);
        }
    };
    ($state:ty; $below:ident $name:ident $($above:ident)*) => {
        #[inline(never)]
        pub(super) fn $name(x: u32, path: u32, state: $state) -> u32 {
            if path & 1 == 0 { $below(x, path / 2, state) } else { $below(x + 1, path / 2, state) }
        }
        tree!($state; $name $($above)*);
    };
    ($state:ty; $top:ident) => {};
}

fn neighbours(x: u32, _: u32, tile: &mut Shared<[u32; 64]>) -> u32 {
    tile.write().set(x);
    tile.read()[(thread::rank() as usize + 1) % 64]
}
tree!(to_phases, neighbours, &mut Shared<[u32; 64]>);

#[kernel(block = 64)]
pub fn phases_in_a_tree(path: u32, out: Disjoint<u32>, mut tile: Shared<[u32; 64]>) {
    let x = to_phases::call(100 * thread::rank(), path, &mut tile);
    out.into_iter().for_each(|(_, out)| *out = x);
}

fn count(x: u32, _: u32, counts: &[atomic::Atomic<u32>]) -> u32 {
    counts[x as usize].fetch_add(1, Relaxed)
}
tree!(to_atomic, count, &[atomic::Atomic<u32>]);

#[kernel]
pub fn atomics_in_a_tree(counts: &[atomic::Atomic<u32>]) {
    to_atomic::call(0, thread::rank(), counts);
}

#[kernel]
pub fn spins_on_a_tree(counts: &[atomic::Atomic<u32>]) {
    while to_atomic::call(0, thread::rank(), counts) < 3 {}
}

fn count_blindly(x: u32, _: u32, counts: &[atomic::Atomic<u32>]) -> u32 {
    counts[x as usize].fetch_add(1, Relaxed);
    x
}

mod to_blind_atomic {
    use super::*;
    tree!(&[atomic::Atomic<u32>]; count_blindly a b c d e f g h i j call);
}

/// The loop does not depend on what other threads write, which shows only once every call is followed.
#[kernel]
pub fn loops_on_a_tree(counts: &[atomic::Atomic<u32>]) {
    let mut x = 0;
    while x < 9 {
        x = to_blind_atomic::call(x, 1, counts);
    }
}

#[track_caller]
fn here() -> &'static Location<'static> {
    Location::caller()
}

/// Numbers that an optimiser would work out from the positions of two calls.
pub fn from_positions() -> [u32; 3] {
    let (first, second) = (here(), here());
    [first.line() * 7 + 1, second.column() - first.column(), (first.line() == second.line()).into()]
}

#[kernel]
pub fn positions(out: Slot<[u32; 3]>) {
    out.set(from_positions());
}
