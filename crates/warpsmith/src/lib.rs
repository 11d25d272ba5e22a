//! Host runtime for Warpsmith kernels: devices, buffers, streams and launches.
