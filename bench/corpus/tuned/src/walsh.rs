//! Butterflies in phases of shared memory.

use warpsmith_device::*;

const RUN: usize = 256;

/// Applies the first `stages` stages of the Walsh-Hadamard transform to each run of 256 values.
#[kernel(block = RUN, fma)]
pub fn walsh(stages: u32, signal: &[f32], out: Disjoint<f32>, mut run: Shared<[f32; RUN]>) {
    let t = thread::rank() as usize;
    let mut value = signal.get(thread::global_rank()).copied().unwrap_or(0.0);
    for stage in (0..stages).rev() {
        run.write().set(value);
        let other = run.read()[t ^ (1 << stage)];
        value = if t & (1 << stage) == 0 { value + other } else { other - value };
    }
    for (_, out) in out {
        *out = value;
    }
}
