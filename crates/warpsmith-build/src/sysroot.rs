//! Builds `core`, `alloc` and `compiler_builtins` for the GPU, once per user.
//!
//! rustup's own copies are already optimised, which is too late for the compiler's passes. A
//! sysroot is built aside and then renamed, so one that exists is whole, and needs no lock to read.
//! Its [`Seal`] shows whether it has been damaged since, and then it is built again.

use std::env;
use std::ffi::OsStr;
use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use rustc_build_sysroot::{SysrootBuilder, SysrootConfig};
use warpsmith_job::Arch;

use crate::announce::announce;
use crate::files::{digest, remove};
use crate::seal::{Check, Seal};
use crate::toolchain::{self, TARGET, Toolchain};
use crate::{Error, rust_src};

const CRATES: [&str; 3] = ["core", "compiler_builtins", "alloc"];

/// What the library's source folder is called in panic messages and line tables.
const SOURCE_ALIAS: &str = "/rustc/library";

/// The name of a sysroot's seal. It is part of the hash in the folder's name, so that the unsealed
/// sysroot of an earlier release is neither trusted nor replaced.
const SEAL: &str = "seal";

/// A finished sysroot.
pub(crate) struct Sysroot {
    /// For rustc's `--sysroot`.
    pub(crate) dir: PathBuf,
    /// The rlibs of [`CRATES`], in that order.
    pub(crate) crates: Vec<PathBuf>,
}

impl Sysroot {
    /// The cached sysroot, built first if there is none or it is damaged.
    pub(crate) fn prepare(toolchain: &Toolchain) -> Result<Self, Error> {
        // Checked even when it is not needed, so that a mistake in it never goes unnoticed.
        let source = rust_src::chosen()?;
        let cache = cache_dir()?;
        let dir = cache.join(folder_name(toolchain));
        if let Some(sysroot) = Self::open(&dir) {
            return Ok(sysroot);
        }

        let _lock = lock(&cache)?;
        if let Some(sysroot) = Self::open(&dir) {
            return Ok(sysroot);
        }
        let occasion = if dir.exists() { "the last one is damaged" } else { "once only" };
        announce(&format!(
            "Preparing the GPU sysroot (core, alloc, compiler_builtins) in {}: {occasion}, about \
             half a minute",
            cache.display()
        ));
        // Under the lock, whatever is here was left by a build that was interrupted.
        let scratch = cache.join("scratch");
        remove(&scratch)?;
        fs::create_dir(&scratch).map_err(Error::io("create", &scratch))?;
        let built = source
            .map_or_else(|| rust_src::find(toolchain, &scratch), Ok)
            .and_then(|source| build(toolchain, &source, &scratch))
            .and_then(|built| {
                seal(&built).write()?;
                remove(&dir)?;
                fs::rename(built, &dir).map_err(Error::io("create", &dir))
            });
        built.and(remove(&scratch))?;
        Self::open(&dir).ok_or_else(|| Error::Sysroot(format!("`{}` lacks a crate", dir.display())))
    }

    /// The cached sysroot, if there is one.
    pub(crate) fn cached(toolchain: &Toolchain) -> Result<Option<Self>, Error> {
        Ok(Self::open(&cache_dir()?.join(folder_name(toolchain))))
    }

    /// Reads all of it, and says whether it is damaged. If so, the next build replaces it.
    pub(crate) fn discard_if_damaged(&self) -> Result<bool, Error> {
        let is_damaged = || !seal(&self.dir).is_intact(Check::Thorough);
        if !is_damaged() {
            return Ok(false);
        }
        let _lock = lock(&cache_dir()?)?;
        // Another build may have replaced it in the meantime.
        if is_damaged() {
            remove(&seal(&self.dir).path)?;
        }
        Ok(true)
    }

    fn open(dir: &Path) -> Option<Self> {
        let seal = Some(seal(dir)).filter(|seal| seal.is_intact(Check::Quick))?;
        let rlib = |name: &&str| {
            let prefix = format!("lib{name}-");
            let is_it = |file: &str| file.starts_with(&prefix) && file.ends_with(".rlib");
            let mut files = seal.files.iter();
            files.find(|file| file.file_name().and_then(OsStr::to_str).is_some_and(is_it)).cloned()
        };
        Some(Self { dir: dir.to_owned(), crates: CRATES.iter().map(rlib).collect::<Option<_>>()? })
    }
}

/// The seal over the libraries of the sysroot in `dir`.
fn seal(dir: &Path) -> Seal {
    let lib = fs::read_dir(dir.join("lib/rustlib").join(TARGET).join("lib"));
    let mut files: Vec<_> = lib.into_iter().flatten().flatten().map(|it| it.path()).collect();
    files.retain(|file| file.extension().is_some_and(|kind| kind == "rlib" || kind == "rmeta"));
    files.sort();
    Seal { path: dir.join(SEAL), files }
}

/// Bitcode for the oldest architecture serves all the others.
fn flags() -> Vec<String> {
    toolchain::rustflags(Arch::default())
}

fn folder_name(toolchain: &Toolchain) -> String {
    // rustc accepts a library from any rustc whose version line, `rustc RELEASE (COMMIT)`, is its own.
    let line = &toolchain.version.short_version_string;
    let release = line.split(' ').nth(1).unwrap_or_default();
    format!("sysroot-{release}-{:016x}", digest((line, &flags(), SOURCE_ALIAS, SEAL)))
}

fn build(toolchain: &Toolchain, source: &Path, scratch: &Path) -> Result<PathBuf, Error> {
    let mut cargo = toolchain.cargo(scratch);
    // The profile that builds the sysroot inherits from `release`, whatever its own name is.
    cargo.args(["--quiet", "--offline"]).args(toolchain::profile_config("release", &[]));
    let dir = scratch.join("sysroot");
    SysrootBuilder::new(&dir, TARGET)
        .sysroot_config(SysrootConfig::NoStd)
        .cargo(cargo)
        .rustc_version(toolchain.version.clone())
        .rustflags(flags())
        .rustflag(format!("--remap-path-prefix={}={SOURCE_ALIAS}", source.display()))
        .build_from_source(source)
        .map_err(|error| {
            let (source, release, variable) =
                (source.display(), toolchain.release(), toolchain::VARIABLE);
            Error::Sysroot(format!(
                "{error:#}\nhelp: is `{source}` the source of Rust {release}? If it is, set \
                 {variable} to another toolchain"
            ))
        })?;
    Ok(dir)
}

/// The user's folder for what Warpsmith builds once.
pub fn cache_dir() -> Result<PathBuf, Error> {
    let base = env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|dir| dir.is_absolute());
    let base = base.or_else(|| Some(env::home_dir()?.join(".cache")));
    // The path goes into CARGO_ENCODED_RUSTFLAGS, which must be UTF-8.
    let base = base.filter(|dir| dir.is_absolute() && dir.to_str().is_some()).ok_or_else(|| {
        Error::Environment(
            "there is no folder to keep the GPU sysroot in\n\
             help: set XDG_CACHE_HOME to an absolute UTF-8 path"
                .to_owned(),
        )
    })?;
    Ok(base.join("warpsmith"))
}

/// Waits for the cache. The system releases the lock however the process ends.
fn lock(cache: &Path) -> Result<File, Error> {
    fs::create_dir_all(cache).map_err(Error::io("create", cache))?;
    let path = cache.join("lock");
    let file = File::create(&path).map_err(Error::io("create", &path))?;
    match file.try_lock() {
        Ok(()) => Ok(()),
        Err(TryLockError::WouldBlock) => {
            announce("Waiting for another build to prepare the GPU sysroot");
            file.lock()
        }
        Err(TryLockError::Error(error)) => Err(error),
    }
    .map_err(Error::io("lock", &path))?;
    Ok(file)
}
