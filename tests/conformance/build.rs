//! Compiles the suite's kernels.

fn main() -> Result<(), warpsmith_build::Error> {
    let builder = warpsmith_build::Builder::new("kernels");
    builder.embed()?;
    let out_dir = std::path::PathBuf::from(std::env::var_os("OUT_DIR").unwrap_or_default());
    builder.debug(true).compile()?.write(out_dir.join("warpsmith/debug_kernels.ptx"))
}
