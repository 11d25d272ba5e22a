//! Differential cases for published crates, which run in kernels unchanged.

pub mod cryptography;
pub mod data;
pub mod geometry;

/// Every group of this module.
#[cfg(not(target_arch = "nvptx64"))]
pub const GROUPS: &[&differential_case::Group] =
    &[&cryptography::GROUP, &data::GROUP, &geometry::GROUP];
