//! Skips the GPU build on docs.rs, which has no network, no writable home folder and a nightly Rust.

use std::env;
use std::path::{Path, PathBuf};

use crate::{Error, Ptx, resolution};

const VARIABLE: &str = "DOCS_RS";

/// On docs.rs, returns what to embed for the kernel crate in `dir`, and the file to put it in.
pub(crate) fn placeholder(dir: &Path) -> Result<Option<(Ptx, PathBuf)>, Error> {
    println!("cargo::rerun-if-env-changed={VARIABLE}");
    let Some(out_dir) = env::var_os(VARIABLE).and(env::var_os("OUT_DIR")) else { return Ok(None) };
    let file = format!("warpsmith/{}.ptx", resolution::crate_name(dir)?);
    Ok(Some((Ptx::placeholder(), Path::new(&out_dir).join(file))))
}
