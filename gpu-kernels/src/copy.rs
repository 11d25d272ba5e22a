use warpsmith_device::{Disjoint, kernel};

/// Copies one buffer to another.
#[kernel]
pub fn copy(from: &[u32], to: Disjoint<u32>) {
    for (i, to) in to {
        *to = from[i];
    }
}
