//! The kernels that `warpsmith-ops` embeds. Not for users, and not stable.

pub mod histogram;
pub mod matmul;
pub mod matmul_bf16;
mod quad;
pub mod select;
pub mod softmax;
pub mod sort;
pub mod sums;
pub mod transpose;
