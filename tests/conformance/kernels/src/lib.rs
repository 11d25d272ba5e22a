//! The kernels of the conformance suite. Each module has a test file of the same name.
#![no_std]
#![deny(unsafe_code)]
#![allow(missing_docs, reason = "the tests say what each kernel should do")]

pub mod agreement;
pub mod atomics;
pub mod collectives;
pub mod data;
pub mod early_loads;
pub mod entries;
pub mod fitted;
pub mod floats;
pub mod halves;
pub mod heap;
pub mod lanes;
pub mod large;
#[cfg(not(feature = "same-crate"))]
pub mod layouts;
pub mod locals;
pub mod loops;
pub mod members;
pub mod naming;
pub mod operands;
pub mod panics;
pub mod params;
pub mod printing;
#[allow(unsafe_code, clippy::missing_safety_doc)]
pub mod raw;
pub mod shapes;
pub mod shared;
pub mod small_atomics;
pub mod statics;
#[allow(unsafe_code)]
pub mod tensor;
pub mod textures;
pub mod uniform;
pub mod views;

pub use gpu_kernels;
