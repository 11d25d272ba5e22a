//! Warpsmith's example kernels.
