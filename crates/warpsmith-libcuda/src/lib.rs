//! Warpsmith's emulator behind the CUDA driver API, built as `libcuda.so`.
//!
//! The crate has no Rust interface: its exports are the driver's C symbols. Work runs when it is
//! submitted. Streams and events tell the emulator's checks what a GPU would have ordered.

#[macro_use]
mod export;

mod abi;
mod array;
mod attributes;
mod capture;
mod context;
mod copy;
mod device;
mod event;
mod fill;
mod fork;
mod function;
mod graph;
mod handle;
mod host_memory;
mod launch;
mod lookup;
mod memory;
mod module;
mod pointer;
mod pool;
mod primary;
mod settings;
mod status;
mod stream;
mod tensor_map;
mod texture;
mod transfer;
mod unsupported;
mod work;
