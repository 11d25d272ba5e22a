//! Passes for kernels in the host's own crate, whose bitcode was made for a CPU.

pub(super) mod aliases;
pub(super) mod cpu_features;
pub(super) mod cpu_instructions;
pub(super) mod inline_ptx;
pub(super) mod missing;
pub(super) mod pointer_checks;
pub(super) mod precompiled;
pub(super) mod retarget;
pub(super) mod shared_instances;
pub(super) mod shared_values;
pub(super) mod spills;
pub(super) mod standard;
pub(super) mod statics;
pub(super) mod threaded_copies;
pub(super) mod unwinding;
