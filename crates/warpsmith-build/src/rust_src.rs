//! Finds the source of Rust's standard library, without ever running rustup.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::Error;
use crate::announce::announce_download;
use crate::files::text;
use crate::outer_cargo::{OuterCargo, is_offline};
use crate::toolchain::Toolchain;

/// Names the `library` folder, ahead of every other place.
pub(crate) const VARIABLE: &str = "WARPSMITH_RUST_SRC";

/// Where the `rust-src` component goes, under a toolchain or a conda prefix.
const COMPONENT: &str = "lib/rustlib/src/rust/library";

const MISSING: &str = "the toolchain has no `rust-src` component";

/// The folder that the user chose, if any.
pub(crate) fn chosen() -> Result<Option<PathBuf>, Error> {
    let Some(dir) = env::var_os(VARIABLE).filter(|dir| !dir.is_empty()) else { return Ok(None) };
    let problem = || format!("{VARIABLE} is `{}`, which does not hold it", dir.display());
    library(Path::new(&dir)).map(Some).ok_or_else(|| Error::RustSrc(problem()))
}

/// The toolchain's component, if it is installed.
pub(crate) fn component(toolchain: &Toolchain) -> Option<PathBuf> {
    library(&toolchain.root.join(COMPONENT))
}

/// Says how [`find`] would do without the component, if it could.
pub(crate) fn promise(toolchain: &Toolchain) -> Result<String, Error> {
    check_download(toolchain)?;
    Ok("the first build will get it from conda-forge, with micromamba".to_owned())
}

/// Fails if the source cannot be downloaded, or may not be.
fn check_download(toolchain: &Toolchain) -> Result<(), Error> {
    // conda-forge has no source for a beta or a nightly.
    let is_stable = toolchain.version.semver.pre.is_empty();
    if !is_stable || Command::new("micromamba").arg("--version").output().is_err() {
        return Err(Error::RustSrc(MISSING.to_owned()));
    }
    if is_offline(toolchain, OuterCargo::find(toolchain).as_ref()) {
        return Err(Error::RustSrc(format!("{MISSING}, and cargo is offline")));
    }
    Ok(())
}

/// The toolchain's component, or else conda-forge's copy of it, installed under `scratch`.
pub(crate) fn find(toolchain: &Toolchain, scratch: &Path) -> Result<PathBuf, Error> {
    if let Some(found) = component(toolchain) {
        return Ok(found);
    }
    check_download(toolchain)?;
    announce_download(&format!("Downloading `rust-src` from conda-forge, because {MISSING}"));
    let prefix = scratch.join("rust-src");
    let installed = Command::new("micromamba")
        .args(["create", "--yes", "--quiet", "--no-deps", "--always-copy", "--override-channels"])
        .args([
            "--channel",
            "conda-forge",
            &format!("rust-src={}", toolchain.release()),
            "--prefix",
        ])
        .arg(&prefix)
        .output();
    let why = match installed {
        Err(error) => error.to_string(),
        Ok(output) => match library(&prefix.join(COMPONENT)) {
            Some(found) if output.status.success() => return Ok(found),
            _ => text(&output.stderr),
        },
    };
    Err(Error::RustSrc(format!("{MISSING}, and micromamba could not install it: {why}")))
}

/// The real path of `dir`, if it is the standard library's workspace.
fn library(dir: &Path) -> Option<PathBuf> {
    let needed = ["Cargo.toml", "Cargo.lock", "core/Cargo.toml", "std/Cargo.toml"];
    dir.canonicalize().ok().filter(|dir| needed.iter().all(|file| dir.join(file).is_file()))
}
