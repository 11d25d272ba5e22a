//! The manifest that Warpsmith stores in its PTX.
