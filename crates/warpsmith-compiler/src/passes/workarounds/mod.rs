//! Passes that avoid what LLVM's back end gets wrong, or cannot compile.

pub(crate) mod aligned_statics;
pub(crate) mod atomics;
pub(crate) mod extensions;
pub(crate) mod libcalls;
pub(crate) mod nulls;
pub(crate) mod signs;
