//! Tells the build script of `warpsmith-ops` where this crate is, which a registry decides.

fn main() -> Result<(), std::env::VarError> {
    let dir = std::env::var("CARGO_MANIFEST_DIR")?;
    // With the whole path here, cargo runs this again when the crate is moved or copied.
    println!("cargo::rerun-if-changed={dir}/build.rs");
    println!("cargo::metadata=dir={dir}");
    Ok(())
}
