//! Why a build failed.

use std::path::{Path, PathBuf};
use std::{fmt, io};

use crate::toolchain::{OLDEST, VARIABLE};

/// Why a build failed.
///
/// `Debug` prints what `Display` does, since that is how `main` shows an error that it returns.
#[derive(thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The architecture is not one that the compiler knows.
    #[error("{0}")]
    Arch(String),

    /// The Rust toolchain is missing, is too old, or fails the checks that an untested release gets.
    #[error(
        "this toolchain cannot build kernels: {0}\n\
         note: Warpsmith needs Rust {OLDEST} or later on Linux, from rustup or conda-forge\n\
         help: to build the kernels alone with another toolchain, set {VARIABLE} to its folder or \
         its name, such as `{OLDEST}` after `rustup toolchain install {OLDEST} --component rust-src`"
    )]
    Toolchain(String),

    /// The source of Rust's standard library was not found.
    #[error(
        "the source of Rust's standard library is needed to build `core` for the GPU, but {0}\n\
         help: run `rustup component add rust-src`, or set WARPSMITH_RUST_SRC to the `library` \
         folder of the same release of Rust"
    )]
    RustSrc(String),

    /// `core` could not be built for the GPU.
    #[error("cannot build `core` for the GPU: {0}")]
    Sysroot(String),

    /// The folder holds no library crate.
    #[error("`{}` is not a kernel crate: {reason}", dir.display())]
    #[non_exhaustive]
    NotAKernelCrate {
        /// The folder that the builder was given.
        dir: PathBuf,
        /// What is wrong with it.
        reason: String,
    },

    /// The kernel crate, or a crate that it depends on, uses `std`.
    #[error(
        "can't find crate for `std`: `{name}` needs it, and a GPU has only `core` and `alloc`\n \
         --> {}{route}\n\
         help: start a crate of your own with `#![no_std]`; for a dependency, try \
         `default-features = false`",
        root.display()
    )]
    #[non_exhaustive]
    NeedsStd {
        /// The crate that uses `std`.
        name: String,
        /// Its root source file.
        root: PathBuf,
        /// How the kernel crate depends on it, as lines of the message; empty if it is that crate.
        route: String,
    },

    /// Cargo or rustc refused the kernel crate. Holds their own messages.
    #[error("the kernel crate does not build for the GPU\n\n{0}")]
    Rust(String),

    /// Warpsmith's compiler refused a kernel. Holds its message.
    #[error("the kernel crate does not compile to PTX\n\n{0}")]
    Kernel(String),

    /// Warpsmith's compiler, or LLVM inside it, died. Holds what it printed.
    #[error(
        "Warpsmith's compiler crashed ({status})\n{stderr}\n\
         note: this is a bug in Warpsmith or LLVM; please report it with the kernel's source"
    )]
    #[non_exhaustive]
    Crash {
        /// How the process ended.
        status: std::process::ExitStatus,
        /// Its standard error.
        stderr: String,
    },

    /// The environment lacks something that the build needs.
    #[error("{0}")]
    Environment(String),

    /// A file or a program could not be used.
    #[error("cannot {action} `{}`: {cause}", path.display())]
    #[non_exhaustive]
    Io {
        /// What was tried, as a verb.
        action: &'static str,
        /// What it was tried on.
        path: PathBuf,
        /// The system's answer.
        cause: io::Error,
    },
}

impl Error {
    /// For `map_err`: says what was being done to which file.
    pub(crate) fn io(
        action: &'static str,
        path: impl AsRef<Path>,
    ) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Io { action, path: path.as_ref().to_owned(), cause }
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
