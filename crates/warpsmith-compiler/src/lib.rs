//! Warpsmith's compiler: LLVM bitcode in, PTX out.
//!
//! Use it through `warpsmith-build`, which prepares its inputs and survives LLVM's aborts. This
//! crate's interface is internal to Warpsmith.

mod analysis;
mod arch;
mod diagnostic;
mod exports;
mod link;
mod llvm;
mod markers;
mod passes;
mod pipeline;
mod report;
mod workaround;

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

pub use arch::{Arch, UnknownArch};
pub use passes::rust_cuda::FloatOptions;
pub use workaround::Workaround;

/// Changes whenever the compiler's source does.
pub const ID: &str = env!("WARPSMITH_COMPILER_ID");

/// The stack that a thread needs to compile. LLVM recurses as deep as the code it is given, and only
/// the pages that it touches cost memory.
pub const STACK_BYTES: usize = 256 << 20;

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
    /// The workarounds to leave out, which may make the PTX wrong.
    pub disabled: Vec<Workaround>,
    /// A folder in which to keep each kernel's PTX, for the next job on the same crate.
    pub cache: Option<PathBuf>,
    /// Error messages show source paths relative to this.
    pub source_root: PathBuf,
}

/// Why there is no PTX.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Mistakes in the kernels, laid out as rustc would.
    #[error("{0}")]
    Source(String),
    /// libLLVM did not load.
    #[error("error: cannot load the toolchain's LLVM from {}: {source}", path.display())]
    Library {
        /// The library.
        path: PathBuf,
        /// The cause.
        source: libloading::Error,
    },
    /// An rlib could not be read.
    #[error("error: cannot read {}: {source}", path.display())]
    Input {
        /// The rlib.
        path: PathBuf,
        /// The cause.
        source: Box<dyn std::error::Error + Send + Sync>,
    },
    /// The kernels were described in a way that this compiler does not know.
    #[error(
        "error: `warpsmith-device` is from another release than the compiler; use one version of both"
    )]
    Mismatch,
    /// LLVM refused the program.
    #[error("error: LLVM cannot compile this crate for the GPU: {0}")]
    Llvm(String),
}

/// Compiles every kernel in the job's crates to one PTX module, with its manifest inside.
///
/// LLVM ends the process on some errors, and its memory is not freed.
pub fn compile(job: &Job) -> Result<String, Error> {
    llvm::open(&job.llvm).map_err(|source| Error::Library { path: job.llvm.clone(), source })?;
    pipeline::run(job).map_err(|failure| failure.render(&job.source_root))
}
