//! Tells the user's source files from those of the libraries, by their paths in the line tables.

use std::path::Path;

use crate::rustc;

/// What the device crate's `src` folder is called, once the `sources` pass has run.
pub(crate) const DEVICE: &str = "/warpsmith-device/src";

/// Whether a source file belongs to `core` or the device crate.
pub(crate) fn is_library(file: &Path) -> bool {
    rustc::is_sysroot_file(file) || file.starts_with(DEVICE)
}

/// Whether a source file belongs to the device crate's math functions.
pub(crate) fn is_math_library(file: &Path) -> bool {
    file.strip_prefix(DEVICE).is_ok_and(|inside| inside.starts_with("math"))
}

/// Whether a source file is the one that has the iterator of `grid::stride` and its like.
pub(crate) fn has_strides(file: &Path) -> bool {
    file.strip_prefix(DEVICE).is_ok_and(|inside| inside == Path::new("group.rs"))
}
