//! The `bf16` matrix product, accumulated in `f32`, for three generations of GPU.

pub mod ampere;
pub mod hopper;
mod output;
pub mod turing;
