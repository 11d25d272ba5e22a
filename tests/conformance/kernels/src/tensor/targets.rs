//! Kernels in modules of their own.

use warpsmith_device::{Disjoint, kernel};

/// Looks up each index.
#[kernel(arch = "sm_80")]
pub fn look_up(table: &[u32], indices: Disjoint<u32>) {
    for (_, index) in indices {
        *index = table[*index as usize];
    }
}

/// Needs a GPU that is later than Hopper.
#[kernel(arch = "sm_120")]
pub fn far_ahead() {}
