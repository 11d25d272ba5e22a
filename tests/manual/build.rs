//! Compiles the example kernels and the tutorial's, which the documentation's host programs launch.

fn main() -> Result<(), warpsmith_build::Error> {
    warpsmith_build::Builder::new("../../gpu-kernels").embed()?;
    warpsmith_build::Builder::new("kernels").embed()
}
