//! What Warpsmith's compiler is asked to do, and how it answers.
//!
//! The compiler is a program. It reads one [`Job`] from standard input, and writes one [`Answer`] to
//! standard output, both as JSON. These types have a crate of their own so that a caller need not link
//! the compiler. This crate's interface is internal to Warpsmith.

mod arch;

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

pub use arch::{Arch, UnknownArch};

/// The text that the job asked for, or else an error that is ready to be shown.
pub type Answer = Result<String, String>;

/// What to compile.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Job {
    /// The Rust toolchain's libLLVM.
    pub llvm: PathBuf,
    /// The rlibs of the kernel crate and its dependencies.
    pub crates: Vec<PathBuf>,
    /// The rlibs of `core` and the crates beside it.
    pub sysroot_crates: Vec<PathBuf>,
    /// The oldest GPU to run on.
    pub arch: Arch,
    /// Formats panic messages on the GPU, whatever their operands.
    pub debug: bool,
    /// Sends the `libm` crate's calls to the device crate's functions.
    pub replace_libm: bool,
    /// Gives a list of each kernel's checks and local memory in place of the PTX.
    pub report: bool,
    /// Gives the optimised LLVM IR in place of the PTX.
    pub llvm_ir: bool,
    /// The arithmetic that a `CudaBuilder` asked for.
    pub floats: FloatOptions,
    /// The names of passes to leave out, which may make the PTX wrong.
    pub disabled: Vec<String>,
    /// A folder in which to keep each kernel's PTX, for the next job on the same crate.
    pub cache: Option<PathBuf>,
    /// Error messages show source paths relative to this.
    pub source_root: PathBuf,
}

/// `CudaBuilder`'s departures from its default arithmetic.
#[derive(Clone, Copy, Debug, Default, Hash, Serialize, Deserialize)]
pub struct FloatOptions {
    /// `a * b + c` rounds twice.
    pub no_contraction: bool,
    /// `f32` arithmetic takes and gives zero in place of a subnormal.
    pub flush_subnormals: bool,
    /// `f32` division is approximate.
    pub fast_division: bool,
    /// The `f32` square root is approximate.
    pub fast_root: bool,
}
