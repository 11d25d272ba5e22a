//! Compiles a Warpsmith kernel crate to PTX, from a build script or a tool.
