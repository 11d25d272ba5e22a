//! Finds the Rust toolchain, and says how it is run for the GPU.

mod locate;
mod release;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use rustc_version::VersionMeta;
use warpsmith_job::Arch;

pub(crate) use self::locate::VARIABLE;
pub use self::release::OLDEST;
use crate::Error;
use crate::files::text;

/// Unlocks rustc's unstable features. A crash would then leave a report among the user's files, which
/// the second variable prevents.
const UNSTABLE: [(&str, &str); 2] = [("RUSTC_BOOTSTRAP", "1"), ("RUSTC_ICE", "0")];

/// rustc's name for the GPU.
pub(crate) const TARGET: &str = "nvptx64-nvidia-cuda";

/// What cargo tells a build script about the *host* package, and would hand on to the build scripts
/// of GPU crates; and the user's profile settings.
const FOREIGN_VARIABLES: [&str; 6] =
    ["CARGO_CFG_", "CARGO_FEATURE_", "CARGO_PROFILE_", "CLIPPY_ARGS", "DEP_", "OUT_DIR"];

/// The rustc flags for every GPU crate. Cargo puts them after the profile's, so they win.
pub(crate) fn rustflags(arch: Arch) -> Vec<String> {
    let fixed = [
        "-Copt-level=3",
        "-Cdebug-assertions=no",
        "-Coverflow-checks=no",
        "-Cpanic=abort",
        "-Ccodegen-units=1",
        "-Cdebuginfo=line-directives-only",
        "-Csplit-debuginfo=off",
        "-Csymbol-mangling-version=v0",
    ];
    let all = fixed.into_iter().chain(UNOPTIMISED).map(String::from);
    all.chain([format!("-Ctarget-cpu={arch}")]).collect()
}

/// Nothing may copy or merge a barrier before the compiler has marked it convergent.
pub(crate) const UNOPTIMISED: [&str; 3] =
    ["-Cno-prepopulate-passes", "-Zmir-enable-passes=-JumpThreading", "-Zmerge-functions=disabled"];

/// Cargo arguments that undo what `profile` inherits and rustc flags cannot override.
pub(crate) fn profile_config(profile: &str, settings: &[&str]) -> Vec<String> {
    let settings = ["lto='off'", "panic='abort'"].iter().chain(settings);
    settings.map(|setting| format!("--config=profile.{profile}.{setting}")).collect()
}

/// A Rust toolchain that is recent enough.
pub(crate) struct Toolchain {
    /// What `rustc -vV` prints.
    pub(crate) version: VersionMeta,
    /// Where it is installed.
    pub(crate) root: PathBuf,
    /// Its LLVM, as a shared library.
    pub(crate) llvm: PathBuf,
    /// Whether the user has named it, so that it may not be the one on the PATH.
    is_named: bool,
}

impl Toolchain {
    /// The toolchain in [`VARIABLE`]; or else that of `RUSTC`, which cargo sets for build scripts;
    /// or else that of `rustc`.
    pub(crate) fn find() -> Result<Self, Error> {
        let named = locate::named().map_err(Error::Toolchain)?;
        let rustc = match &named {
            Some(root) => root.join("bin/rustc"),
            None => env::var_os("RUSTC").unwrap_or_else(|| "rustc".into()).into(),
        };
        Self::of(&rustc, named)
    }

    /// The toolchain of this `rustc`. If its folder is `named`, rustc is not asked for that.
    pub(crate) fn of(rustc: &Path, named: Option<PathBuf>) -> Result<Self, Error> {
        crate::platform::check(env::consts::OS)?;
        let refuse = |why| Error::Toolchain(format!("`{}` {why}", rustc.display()));
        let version = rustc_version::version_meta_for(&ask(rustc, "-vV")?)
            .map_err(|error| refuse(format!("does not give its version: {error}")))?;
        let llvm_major = release::accept(&version).map_err(refuse)?;
        let is_named = named.is_some();
        let root = named.map_or_else(|| ask(rustc, "--print=sysroot").map(PathBuf::from), Ok)?;
        let llvm = locate::llvm(&root.join("lib"), llvm_major).map_err(Error::Toolchain)?;
        Ok(Self { version, root, llvm, is_named })
    }

    /// Its release, such as `1.96.0` or `1.97.0-nightly`.
    pub(crate) fn release(&self) -> String {
        self.version.semver.to_string()
    }

    /// Whether Warpsmith was tested with its release. Any other must pass the canary.
    pub(crate) fn is_tested(&self) -> bool {
        release::is_tested(&self.version)
    }

    /// A program of this toolchain. Going round rustup's proxies keeps a `rust-toolchain.toml` near
    /// the kernel crate from choosing another.
    fn program(&self, name: &str) -> PathBuf {
        Some(self.root.join("bin").join(name)).filter(|path| path.is_file()).unwrap_or(name.into())
    }

    /// rustc, with its unstable features unlocked.
    pub(crate) fn rustc(&self) -> Command {
        let mut rustc = Command::new(self.program("rustc"));
        rustc.envs(UNSTABLE);
        rustc
    }

    /// Cargo in `dir`, free of the user's wrappers and of the build that may have started this one.
    pub(crate) fn cargo(&self, dir: &Path) -> Command {
        let mut cargo = Command::new(self.program("cargo"));
        for (name, _) in env::vars_os() {
            let bytes = name.as_encoded_bytes();
            if FOREIGN_VARIABLES.iter().any(|prefix| bytes.starts_with(prefix.as_bytes())) {
                cargo.env_remove(name);
            }
        }
        if self.is_named {
            // Cargo looks for clippy on the PATH, where it would find that of the host's toolchain.
            let path = env::var_os("PATH").unwrap_or_default();
            let dirs = [self.root.join("bin")].into_iter().chain(env::split_paths(&path));
            cargo.envs(env::join_paths(dirs).map(|path| ("PATH", path)));
        }
        cargo
            .current_dir(dir)
            .env("RUSTC", self.program("rustc"))
            .envs(UNSTABLE)
            // An empty wrapper also overrides one in cargo's configuration files.
            .env("RUSTC_WRAPPER", "")
            .env_remove("RUSTC_WORKSPACE_WRAPPER")
            .env_remove("CARGO_BUILD_RUSTC_WORKSPACE_WRAPPER")
            .env("CARGO_ENCODED_RUSTFLAGS", "")
            .env("CARGO_INCREMENTAL", "0")
            .env("CARGO_TERM_COLOR", "never");
        // Only where it is needed: cargo then forgets rustc's answers, and asks four questions anew.
        if may_configure_workspace_wrapper(dir) {
            cargo.env("RUSTC_WORKSPACE_WRAPPER", "");
        }
        cargo
    }
}

fn may_configure_workspace_wrapper(dir: &Path) -> bool {
    let home = env::var_os("CARGO_HOME").map(PathBuf::from);
    let home = home.or_else(|| Some(env::home_dir()?.join(".cargo")));
    let dir = dir.canonicalize().unwrap_or_else(|_| dir.to_owned());
    let folders = dir.ancestors().map(|dir| dir.join(".cargo")).chain(home);
    let files = folders.flat_map(|folder| ["config.toml", "config"].map(|name| folder.join(name)));
    // Another file that one includes may do so too.
    let mut texts = files.flat_map(fs::read_to_string);
    texts.any(|text| text.contains("workspace-wrapper") || text.contains("include"))
}

fn ask(rustc: &Path, question: &str) -> Result<String, Error> {
    let why = match Command::new(rustc).arg(question).output() {
        Ok(output) if output.status.success() => return Ok(text(&output.stdout)),
        Ok(output) => text(&output.stderr),
        Err(error) => error.to_string(),
    };
    Err(Error::Toolchain(format!("`{} {question}` failed: {why}", rustc.display())))
}
