//! Compiles the suite's kernels.

fn main() -> Result<(), warpsmith_build::Error> {
    warpsmith_build::Builder::new("../test-kernels").embed()
}
