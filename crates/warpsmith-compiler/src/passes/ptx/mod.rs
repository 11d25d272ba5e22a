//! Passes over the PTX that LLVM has written, which they edit as a [`Tree`](warpsmith_ptx::tree::Tree).
//!
//! Seven of them work around `ptxas` 13.0, and the driver's copy of it, which gives wrong machine code
//! for some correct PTX. Each rewrites one such form into an equal one that `ptxas` gets right, whether
//! LLVM or the user's assembly has it.

pub(crate) mod ascii_comments;
pub(crate) mod byte_parameters;
mod counters;
pub(crate) mod flag_conversions;
mod flow;
mod loops;
pub(crate) mod narrow_stores;
pub(crate) mod negated_extremes;
pub(crate) mod negative_offsets;
mod registers;
pub(crate) mod short_indices;
pub(crate) mod short_negation;
pub(crate) mod source_paths;
pub(crate) mod stray_locs;
pub(crate) mod variable_order;
pub(crate) mod version;
pub(crate) mod wrapping_loops;
