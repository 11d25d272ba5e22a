//! The Rust side of the benchmark. Each kernel has a twin in `bench/twins`, with the same algorithm
//! and launch shape.
//!
//! They are written as a user would write them. Where one is slower than its twin, the compiler is
//! what has to change.
#![no_std]
#![forbid(unsafe_code)]

pub mod black_scholes;
pub mod blur;
pub mod histogram;
pub mod mandelbrot;
pub mod matmul_naive;
pub mod matmul_registers;
pub mod nbody;
pub mod reduce;
pub mod saxpy;
pub mod scan;
pub mod sha256;
pub mod spmv;
pub mod stencil;
pub mod transpose;
