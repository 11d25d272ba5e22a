//! The `A.npy B.npy -o C.npy` form of a command.

use std::path::PathBuf;

use anyhow::Result;

use crate::array::{Array, Float};
use crate::npy::{self, Input};
use crate::report::say;

// Flattened as an `Option`, these are all given or none is.
#[derive(clap::Args)]
#[group(requires_all = ["a", "b", "output"])]
pub(crate) struct Files {
    /// The first operand: float32 or float64. Without files, the result is checked against the CPU.
    #[arg(value_name = "A.npy", required = false)]
    a: PathBuf,
    /// The second operand. If either is float64, the result is.
    #[arg(value_name = "B.npy", required = false)]
    b: PathBuf,
    /// Where the result goes.
    #[arg(short, long, value_name = "C.npy", required = false)]
    output: PathBuf,
}

impl Files {
    pub(crate) fn open(&self) -> Result<(Input, Input)> {
        Ok((Input::open(&self.a)?, Input::open(&self.b)?))
    }

    pub(crate) fn write<T: Float>(&self, result: &Array<T>) -> Result<()> {
        npy::write(&self.output, result)?;
        say!("Wrote {}: {} {}", self.output.display(), T::NAME, result.shape)
    }
}
