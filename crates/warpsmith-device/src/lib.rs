//! What Warpsmith kernels call.
