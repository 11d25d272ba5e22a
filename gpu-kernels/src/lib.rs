//! Warpsmith's example kernels. The `host` program runs them.
#![no_std]
#![forbid(unsafe_code)]

mod add;
mod bfs;
mod block_add;
mod blur;
mod copy;
mod histogram;
mod jacobi;
mod mandelbrot;
mod matmul;
mod nbody;
mod pi;
mod scramble;
pub mod tracer;
mod vec_add;

pub use add::add;
pub use bfs::{BFS_UNREACHED, bfs};
pub use block_add::block_add;
pub use blur::{BLUR_MAX_RADIUS, BLUR_WEIGHTS, blur_columns, blur_rows};
pub use copy::copy;
pub use histogram::histogram;
pub use jacobi::jacobi;
pub use mandelbrot::{Viewport, mandelbrot};
pub use matmul::{MATMUL_TILE, matmul};
pub use nbody::{Body, NBODY_SOFTENING, nbody};
pub use pi::{PI_BLOCK, pi};
pub use scramble::{scramble, scrambled};
pub use vec_add::{vec_add, vec_add_f64};
