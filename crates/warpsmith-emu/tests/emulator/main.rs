//! The emulator through its public interface. Expected values come from native Rust or the ISA.

mod calls;
mod harness;
mod memory;
mod scheduling;
