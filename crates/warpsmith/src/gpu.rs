//! What kernels call: all of the `warpsmith-device` crate, for a program that depends on `warpsmith` alone.

// Kernels in the host's own crate print with these, and a glob import of two would be ambiguous.
#[doc(no_inline)]
pub use std::{print, println};

#[doc(inline)]
pub use warpsmith_device::abi::{
    HostDeviceCopy as DeviceCopy, HostKernelParam as KernelParam, HostPod as Pod,
    host_constant as constant, host_global as global, host_kernel as kernel, host_unroll as unroll,
};
pub use warpsmith_device::*;
