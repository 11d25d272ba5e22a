//! `cargo warpsmith new`.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use warpsmith_build::internal::OLDEST;

use crate::source::Source;

/// Names that cargo refuses for a program, or that the project uses for something else.
const TAKEN: [&str; 6] = ["build", "deps", "examples", "incremental", "kernels", "test"];

/// The settings that make a project build quickly, and its emulator run quickly.
pub(crate) const PROFILES: &str = include_str!("../template/profiles.toml");

/// The files of a project whose kernels are in its one crate.
const ONE_CRATE: [(&str, &str); 2] = [
    (".cargo/config.toml", include_str!("../template/config.toml")),
    ("src/main.rs", include_str!("../template/main.rs")),
];

/// The files of a project whose kernels are in a crate of their own.
const KERNEL_CRATE: [(&str, &str); 5] = [
    ("build.rs", include_str!("../template/kernel-crate/build.rs")),
    ("kernels/Cargo.toml", include_str!("../template/kernel-crate/kernels.toml")),
    ("kernels/src/lib.rs", include_str!("../template/kernel-crate/kernels.rs")),
    ("src/main.rs", include_str!("../template/kernel-crate/main.rs")),
    ("tests/saxpy.rs", include_str!("../template/kernel-crate/test.rs")),
];

/// Makes a project in `dir`.
pub fn create(dir: &Path, has_kernel_crate: bool) -> Result<()> {
    let failed = || format!("cannot make a project in `{}`", dir.display());
    ensure!(is_free(dir).with_context(failed)?, "{}: the folder is not empty", failed());

    let (manifest, sources, dependencies): (_, &[_], &[_]) = match has_kernel_crate {
        true => (
            include_str!("../template/kernel-crate/manifest.toml"),
            &KERNEL_CRATE,
            &["warpsmith", "warpsmith-build", "warpsmith-device"],
        ),
        false => (include_str!("../template/manifest.toml"), &ONE_CRATE, &["warpsmith"]),
    };
    let dependencies = Source::of_this_command()?.dependencies(dependencies)?;
    fs::create_dir_all(dir).with_context(failed)?;
    let name = package_name(&dir.canonicalize().with_context(failed)?);
    let manifest = format!("{manifest}\n{PROFILES}")
        .replace("@NAME@", &name)
        .replace("@RELEASE@", OLDEST)
        .replace("@DEPENDENCIES@\n", &dependencies);
    let files = [
        (".gitignore", "/target\n"),
        ("Cargo.lock", include_str!("../template/lock.toml")),
        ("Cargo.toml", &manifest),
    ];
    write_all(dir, &[&files, sources].concat()).with_context(failed)?;
    eprintln!("Created `{name}` in {}. There, try `cargo run` and `cargo test`.", dir.display());
    Ok(())
}

/// Whether the folder is absent or empty. A fresh clone counts as empty.
fn is_free(dir: &Path) -> io::Result<bool> {
    match fs::read_dir(dir) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(true),
        entries => Ok(entries?.all(|entry| entry.is_ok_and(|entry| entry.file_name() == ".git"))),
    }
}

/// Writes the files aside first, so that a full disk leaves the folder empty.
fn write_all(dir: &Path, files: &[(&str, &str)]) -> io::Result<()> {
    let aside = tempfile::tempdir_in(dir)?;
    for (file, text) in files {
        let path = aside.path().join(file);
        fs::create_dir_all(path.with_file_name(""))?;
        fs::write(path, text)?;
    }
    for entry in fs::read_dir(&aside)?.collect::<io::Result<Vec<_>>>()? {
        fs::rename(entry.path(), dir.join(entry.file_name()))?;
    }
    Ok(())
}

/// The folder's name, as far as cargo allows it for a package.
fn package_name(dir: &Path) -> String {
    let folder = dir.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    let words = folder.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    let name = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-");
    match name.chars().next() {
        None => "app".to_owned(),
        Some('a'..='z') if !TAKEN.contains(&&*name) && !name.starts_with("warpsmith") => name,
        Some(_) => format!("app-{name}"),
    }
}
