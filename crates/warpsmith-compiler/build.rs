//! Digests the compiler's source, so that every program that holds it can share cached PTX.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::{fs, io};

fn main() -> io::Result<()> {
    let mut hasher = DefaultHasher::new();
    env!("CARGO_PKG_VERSION").hash(&mut hasher);
    // A published copy has no sibling, and there the version says it all.
    let siblings = ["abi", "job", "manifest", "ptx"].map(|name| format!("../warpsmith-{name}/src"));
    for folder in ["src".to_owned()].iter().chain(&siblings).map(Path::new) {
        if folder.is_dir() {
            println!("cargo::rerun-if-changed={}", folder.display());
            digest(folder, &mut hasher)?;
        }
    }
    println!("cargo::rustc-env=WARPSMITH_COMPILER_ID={:016x}", hasher.finish());
    Ok(())
}

fn digest(path: &Path, hasher: &mut DefaultHasher) -> io::Result<()> {
    path.hash(hasher);
    if !path.is_dir() {
        return fs::read(path).map(|bytes| bytes.hash(hasher));
    }
    let entries = fs::read_dir(path)?.map(|entry| Ok(entry?.path()));
    let mut entries: Vec<_> = entries.collect::<io::Result<_>>()?;
    entries.sort();
    entries.iter().try_for_each(|entry| digest(entry, hasher))
}
