//! Finds a toolchain's folder, and its LLVM, by reading folders alone.
//!
//! Rustup is never run, because it downloads a toolchain that it is asked for and does not have.

use std::path::{Path, PathBuf};
use std::{env, fs};

/// Names the toolchain for kernels, if that is not the one that builds the host.
pub(crate) const VARIABLE: &str = "WARPSMITH_TOOLCHAIN";

/// The folder of the toolchain in [`VARIABLE`], if it is set.
pub(super) fn named() -> Result<Option<PathBuf>, String> {
    let Some(name) = env::var_os(VARIABLE).filter(|name| !name.is_empty()) else { return Ok(None) };
    let rustup = env::var_os("RUSTUP_HOME").filter(|dir| !dir.is_empty()).map(PathBuf::from);
    let rustup = rustup.or_else(|| Some(env::home_dir()?.join(".rustup"))).unwrap_or_default();
    let found = folder(Path::new(&name), &rustup.join("toolchains"));
    found.map(Some).map_err(|why| format!("{VARIABLE} is `{}`, {why}", name.display()))
}

/// The folder that `name` stands for: either itself, or one of rustup's `toolchains`.
fn folder(name: &Path, toolchains: &Path) -> Result<PathBuf, String> {
    let text = name.to_string_lossy();
    let root = if name.is_absolute() {
        name.to_owned()
    } else if text.contains('/') {
        return Err("which must be absolute, since each build script has its own folder".into());
    } else {
        // A folder's name ends in the host's triple, unless `rustup toolchain link` made it.
        let (installed, with_host) = (names(toolchains), format!("{text}-{}", env::consts::ARCH));
        let exact = installed.iter().find(|it| **it == text);
        let found = exact.or_else(|| installed.iter().find(|it| it.starts_with(&with_host)));
        toolchains.join(found.ok_or_else(|| {
            let list = if installed.is_empty() { "none".into() } else { installed.join(", ") };
            format!("which rustup has not installed; `{}` holds {list}", toolchains.display())
        })?)
    };
    // The folder of rustup's proxies has both programs too, but has no libraries.
    match ["bin/rustc", "bin/cargo", "lib/rustlib"].iter().find(|it| !root.join(it).exists()) {
        Some(missing) => Err(format!("but `{}` has no {missing}", root.display())),
        None => Ok(root),
    }
}

/// The shared library of LLVM `major` in a toolchain's `lib` folder.
///
/// Rust's own is called `libLLVM.so.22.1-rust-1.96.0-stable`, and the `libLLVM-*.so` beside it is a
/// linker script. A conda prefix may also hold other packages' copies, such as `libLLVM.so.22.1`.
/// One of those is used only if Rust has brought none.
pub(super) fn llvm(lib: &Path, major: u64) -> Result<PathBuf, String> {
    let prefix = format!("libLLVM.so.{major}.");
    let copies = names(lib).into_iter().filter(|name| name.starts_with(&prefix));
    let best = copies.max_by_key(|name| name.contains("-rust-"));
    best.map(|name| lib.join(name)).ok_or_else(|| format!("`{}` has no {prefix}*", lib.display()))
}

/// The sorted names in a folder. There are none if it cannot be read.
fn names(dir: &Path) -> Vec<String> {
    let entries = fs::read_dir(dir).into_iter().flatten().flatten();
    let mut names: Vec<_> = entries.flat_map(|entry| entry.file_name().into_string()).collect();
    names.sort();
    names
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_finds_only_an_installed_toolchain() {
        let dir = tempfile::tempdir().unwrap();
        let host = format!("{}-unknown-linux-gnu", env::consts::ARCH);
        let [dated, nightly] = ["nightly-2026-05-19", "nightly"].map(|it| format!("{it}-{host}"));
        for name in [&dated, &nightly, "linked", "proxies"] {
            let parts = ["bin/rustc", "bin/cargo", "lib/rustlib"];
            for part in &parts[..if name == "proxies" { 2 } else { 3 }] {
                fs::create_dir_all(dir.path().join(name).join(part)).unwrap();
            }
        }
        let find = |name: &str| folder(Path::new(name), dir.path());
        assert_eq!(find("nightly"), Ok(dir.path().join(&nightly)));
        assert_eq!(find("nightly-2026-05-19"), Ok(dir.path().join(&dated)));
        assert_eq!(find("linked"), Ok(dir.path().join("linked")));
        assert!(find("beta").unwrap_err().contains("holds linked, nightly"));
        assert!(find("./linked").unwrap_err().contains("must be absolute"));
        assert!(find("proxies").unwrap_err().contains("no lib/rustlib"));
    }

    #[test]
    fn the_llvm_is_that_of_rustc_among_others() {
        let lib = tempfile::tempdir().unwrap();
        let own = "libLLVM.so.22.1-rust-1.96.0-stable";
        for name in [own, "libLLVM-22-rust-1.96.0-stable.so", "libLLVM.so.22.2", "libLLVM.so.23.1"]
        {
            fs::write(lib.path().join(name), "").unwrap();
        }
        assert_eq!(llvm(lib.path(), 22), Ok(lib.path().join(own)));
        assert_eq!(llvm(lib.path(), 23), Ok(lib.path().join("libLLVM.so.23.1")));
        assert!(llvm(lib.path(), 24).unwrap_err().contains("no libLLVM.so.24"));
    }
}
