//! Finds the Rust toolchain, and says how it is run for the GPU.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use warpsmith_compiler::Arch;

use crate::Error;
use crate::files::text;

/// The one release whose bitcode, `core` internals and unstable flags the compiler is written for.
pub(crate) const RELEASE: &str = "1.95.0";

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
        // Nothing may copy or merge a barrier before the compiler has marked it convergent.
        "-Cno-prepopulate-passes",
        "-Zmir-enable-passes=-JumpThreading",
        "-Zmerge-functions=disabled",
    ];
    fixed.map(String::from).into_iter().chain([format!("-Ctarget-cpu={arch}")]).collect()
}

/// Cargo arguments that undo what `profile` inherits and rustc flags cannot override.
pub(crate) fn profile_config(profile: &str, settings: &[&str]) -> Vec<String> {
    let settings = ["lto='off'", "panic='abort'"].iter().chain(settings);
    settings.map(|setting| format!("--config=profile.{profile}.{setting}")).collect()
}

/// A Rust toolchain of the right release.
pub(crate) struct Toolchain {
    /// What `rustc -vV` prints.
    pub(crate) version: String,
    /// Where it is installed.
    pub(crate) root: PathBuf,
    /// Its LLVM, as a shared library.
    pub(crate) llvm: PathBuf,
}

impl Toolchain {
    /// The toolchain of `RUSTC`, which cargo sets for build scripts, or else of `rustc`.
    pub(crate) fn find() -> Result<Self, Error> {
        crate::platform::check(env::consts::OS)?;
        let rustc = PathBuf::from(env::var_os("RUSTC").unwrap_or_else(|| "rustc".into()));
        let version = ask(&rustc, "-vV")?;
        let release = version.lines().find_map(|line| line.strip_prefix("release: "));
        if release != Some(RELEASE) {
            let found = release.unwrap_or("of an unknown release");
            return Err(Error::Toolchain(format!("`{}` is {found}", rustc.display())));
        }
        let root = PathBuf::from(ask(&rustc, "--print=sysroot")?);
        let llvm = find_llvm(&root.join("lib"))?;
        Ok(Self { version, root, llvm })
    }

    /// A program of this toolchain. Going round rustup's proxies keeps a `rust-toolchain.toml` near
    /// the kernel crate from choosing another.
    fn program(&self, name: &str) -> PathBuf {
        Some(self.root.join("bin").join(name)).filter(|path| path.is_file()).unwrap_or(name.into())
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
        cargo
            .current_dir(dir)
            .env("RUSTC", self.program("rustc"))
            .env("RUSTC_BOOTSTRAP", "1")
            // Under that variable, a crash would leave a report among the user's files.
            .env("RUSTC_ICE", "0")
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

/// The real library is `libLLVM.so.*`; the `libLLVM-*.so` beside it is a linker script.
fn find_llvm(lib: &Path) -> Result<PathBuf, Error> {
    let entries = fs::read_dir(lib).into_iter().flatten().flatten();
    entries
        .filter(|entry| entry.file_name().as_encoded_bytes().starts_with(b"libLLVM.so.22."))
        .map(|entry| entry.path())
        .max()
        .ok_or_else(|| Error::Toolchain(format!("`{}` has no libLLVM.so.22", lib.display())))
}
