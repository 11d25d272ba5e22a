//! Functions that mean something to the compiler: the device crate's markers, and the driver's.
//! `warpsmith-device`'s `sys.rs` says what each marker promises.

pub(crate) const RANKED: [&str; 2] = ["__warpsmith_ranked_32", "__warpsmith_ranked_64"];
pub(crate) const WHOLE_WARPS: &str = "__warpsmith_whole_warps";
pub(crate) const WRITE_PHASE: &str = "__warpsmith_write_phase";
pub(crate) const READ_PHASE: &str = "__warpsmith_read_phase";
pub(crate) const SCRATCH: &str = "__warpsmith_scratch";
pub(crate) const GRID_COUNTER: &str = "__warpsmith_grid_counter";
pub(crate) const GRID_AGREES: &str = "__warpsmith_grid_agrees";
pub(crate) const KNOWN_AT_MOST: &str = "__warpsmith_known_at_most";
pub(crate) const UNROLL: &str = "__warpsmith_unroll";
pub(crate) const FAST_MATH: &str = "__warpsmith_fast_math";
pub(crate) const SHARED_ADDRESS: &str = "__warpsmith_shared_address";
pub(crate) const WGMMA: &str = "__warpsmith_wgmma";

pub(crate) const BARRIER: &str = "llvm.nvvm.barrier.cta.sync.aligned.all";
/// The start of the name of each intrinsic that reads a special register.
pub(crate) const REGISTER: &str = "llvm.nvvm.read.ptx.sreg.";

pub(crate) const PRINT: &str = "vprintf";
/// What the driver links into any module.
pub(crate) const DRIVER_FUNCTIONS: [&str; 4] = [PRINT, "malloc", "free", "__assertfail"];

/// What the name of a static shared array starts with, until it is placed in shared memory.
pub(crate) const STATIC_SHARED: &str = "__warpsmith_shared.";
pub(crate) const DYNAMIC_SHARED: &str = "__warpsmith_shared_dynamic";

/// Whether `value` is a shared array that has not been placed yet.
pub(crate) fn is_shared_array(value: crate::llvm::Value) -> bool {
    value.is_variable()
        && (value.name().starts_with(STATIC_SHARED) || value.name() == DYNAMIC_SHARED)
}
