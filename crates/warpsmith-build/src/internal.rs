//! What `cargo-warpsmith` and `cuda_builder` need beyond the public interface. Not stable.

use std::path::PathBuf;

pub use warpsmith_job::FloatOptions;

use crate::Error;
use crate::canary::Verdict;
pub use crate::files::{digest, write_atomically};
pub use crate::rust_cuda::RustCuda;
use crate::sysroot::Sysroot;
pub use crate::sysroot::cache_dir;
pub use crate::toolchain::OLDEST;
use crate::toolchain::Toolchain;

/// The forms of PTX that the compiler's workarounds prevent, for the tests of those workarounds.
pub mod patterns {
    pub use crate::canary::patterns::*;
}

/// Kernels in the host's own crate.
pub mod single_source {
    pub use crate::single_source::{Outcome, Recorded, compile};
}

/// A toolchain that can build kernels.
pub struct Installation(Toolchain);

impl Installation {
    /// The one that a build would use.
    pub fn find() -> Result<Self, Error> {
        Toolchain::find().map(Self)
    }

    /// Its folder.
    pub fn root(&self) -> PathBuf {
        self.0.root.clone()
    }

    /// Gives its release and folder and, without running the canary, says how far it is trusted.
    /// It is an error if the canary has failed.
    pub fn describe(&self) -> Result<String, Error> {
        let trust = if self.0.is_tested() {
            ""
        } else if Verdict::has_passed(&self.0)? {
            "\nWarpsmith was not tested with it, but it has passed the canary"
        } else {
            "\nWarpsmith was not tested with it, so the first build will check it with a canary"
        };
        Ok(format!("Rust {}, in {}{trust}", self.0.release(), self.0.root.display()))
    }

    /// Whether `core` is built, and undamaged.
    pub fn has_sysroot(&self) -> bool {
        matches!(Sysroot::cached(&self.0), Ok(Some(_)))
    }

    /// Says, without downloading or building anything, where a build would get `core` from.
    pub fn rust_src(&self) -> Result<String, Error> {
        let chosen = crate::rust_src::chosen()?;
        match (chosen.or_else(|| crate::rust_src::component(&self.0)), Sysroot::cached(&self.0)?) {
            (Some(dir), _) => Ok(dir.display().to_string()),
            (None, Some(sysroot)) => {
                Ok(format!("not needed again: `core` is built, in {}", sysroot.dir.display()))
            }
            (None, None) => crate::rust_src::promise(&self.0),
        }
    }
}
