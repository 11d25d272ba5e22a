//! Warpsmith's example kernels. The `host` program runs them.
#![no_std]
#![forbid(unsafe_code)]

mod add;
mod block_add;
mod copy;
mod matmul;
mod pi;
mod vec_add;

pub use add::add;
pub use block_add::block_add;
pub use copy::copy;
pub use matmul::{MATMUL_TILE, matmul};
pub use pi::{PI_BLOCK, pi};
pub use vec_add::{vec_add, vec_add_f64};
