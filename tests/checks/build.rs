//! Compiles the labelled kernels, and the examples that the benchmark runs.

use warpsmith_build::{Builder, Error};

fn main() -> Result<(), Error> {
    Builder::new("kernels").embed()?;
    Builder::new("../../gpu-kernels").embed()
}
