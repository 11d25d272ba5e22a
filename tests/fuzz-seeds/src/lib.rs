//! The generated programs that every test run checks.
#![no_std]

include!(concat!(env!("OUT_DIR"), "/programs.rs"));

/// Every group of this crate.
#[cfg(not(target_arch = "nvptx64"))]
pub const GROUPS: &[&differential_case::Group] = &[&programs::GROUP];
