//! Compiles the example kernels, which the documentation's host programs launch.

fn main() -> Result<(), warpsmith_build::Error> {
    warpsmith_build::Builder::new("../../gpu-kernels").embed()
}
