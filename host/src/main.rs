//! Runs Warpsmith's example kernels.

fn main() {}
