//! The compiler's executable, which this library carries inside itself.
//!
//! A path to it would not do: `cargo install` deletes the folder in which it has built a tool.

use std::path::{Path, PathBuf};

use crate::Error;
use crate::files::write_script;

/// Changes whenever the compiler's source does.
pub(crate) const ID: &str = env!("WARPSMITH_COMPILER_ID");

/// The copy that `build.rs` has made of itself. As a constant, a static or an inline function, it
/// would be stored again in this crate's metadata.
#[inline(never)]
fn bytes() -> &'static [u8] {
    include_bytes!(concat!(env!("OUT_DIR"), "/compiler"))
}

/// Puts the compiler in `dir`, unless it is there already and undamaged, and returns its path.
pub(crate) fn install(dir: &Path) -> Result<PathBuf, Error> {
    let path = dir.join(format!("compiler-{ID}"));
    write_script(&path, bytes())?;
    Ok(path)
}
