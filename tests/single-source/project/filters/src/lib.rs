//! A library with a generic kernel for its users to instantiate, and one that it launches itself.
#![forbid(unsafe_code)]

use warpsmith::prelude::*;

warpsmith::compile_kernels!();

/// Each block folds 64 values with `join`.
#[kernel(block = 64)]
pub fn fold<T: Pod>(join: impl Fn(T, T) -> T + Copy, values: &[T], out: Disjoint<T, Block>) {
    for (index, out) in out {
        out.set(block::reduce(values[64 * index + thread::rank() as usize], join));
    }
}

#[kernel]
fn third(values: Disjoint<f32>) {
    for (_, value) in values {
        // `classify` is not inline, so this needs the rlib of `half`, which cargo may still be building.
        if f16::from_f32(*value).classify() == std::num::FpCategory::Normal {
            *value /= 3.0;
        }
    }
}

/// Divides by 3 each value that is normal as an `f16`.
pub fn thirds(values: &mut Buffer<f32>) -> warpsmith::Result<()> {
    values.device().get(third)?.cover(values.len()).launch(values)
}
