//! Compiles the math kernels, for `include_kernels!` to embed.

fn main() -> Result<(), warpsmith_build::Error> {
    warpsmith_build::Builder::new("kernels").embed()
}
