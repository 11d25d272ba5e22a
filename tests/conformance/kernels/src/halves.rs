//! Pairs of 16-bit floats, and atomics of both. Each kernel is compiled for the oldest GPU, which lacks some
//! of the instructions, and for one that has them all.

use warpsmith_device::atomic::AtomicValue;
use warpsmith_device::atomic::Ordering::Relaxed;
use warpsmith_device::mma::{Half, Pair};
use warpsmith_device::*;

pub fn operations<T: Half>([a, b, c]: [Pair<T>; 3]) -> [Pair<T>; 8] {
    [
        a + b,
        a - b,
        a * b,
        a.mul_add(b, c),
        -a.abs(),
        a.min(b),
        a.max(b),
        Pair::round(c.to_f32().map(|x| x / 3.0)),
    ]
}

fn update<T: AtomicValue>(values: &[T], totals: &[Atomic<T>], olds: Disjoint<T>) {
    for (i, old) in olds {
        totals[0].fetch_add(values[i], Relaxed);
        totals[1].fetch_sub(values[i], Relaxed);
        totals[2].fetch_min(values[i], Relaxed);
        totals[3].fetch_max(values[i], Relaxed);
        *old = totals[4].swap(values[i], Relaxed);
    }
}

macro_rules! for_each_target {
    ($($module:ident: $arch:literal),*) => {$(
        pub mod $module {
            use super::*;

            #[kernel(arch = $arch, instances(<f16>, <bf16>))]
            pub fn arithmetic<T: Half>(operands: &[[Pair<T>; 3]], results: Disjoint<[Pair<T>; 8]>) {
                for (i, results) in results {
                    *results = operations(operands[i]);
                }
            }

            #[kernel(arch = $arch, instances(<f16>, <bf16>, <f16x2>, <bf16x2>))]
            pub fn atomics<T: AtomicValue>(values: &[T], totals: &[Atomic<T>], olds: Disjoint<T>) {
                update(values, totals, olds);
            }
        }
    )*};
}
for_each_target!(old: "sm_75", new: "sm_90");
