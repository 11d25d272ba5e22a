//! This build script is also Warpsmith's compiler, as a program.
//!
//! Stable cargo gives a library no way to depend on a program, but it does link each build script as
//! one. So this script links the compiler, and copies itself to `OUT_DIR`, from where `src/program.rs`
//! takes it into the library. Cargo runs the script with no argument, and the builder runs it with one.

use std::path::PathBuf;
use std::process::ExitCode;
use std::{env, fs, io};

fn main() -> io::Result<ExitCode> {
    if env::args_os().len() > 1 {
        return warpsmith_compiler::serve();
    }
    let out_dir = env::var_os("OUT_DIR").ok_or(io::Error::other("OUT_DIR is not set"))?;
    let [partial, program] = ["partial", "compiler"].map(|name| PathBuf::from(&out_dir).join(name));
    fs::copy(env::current_exe()?, &partial)?;
    fs::rename(partial, program)?;
    println!("cargo::rustc-env=WARPSMITH_COMPILER_ID={}", warpsmith_compiler::ID);
    // Cargo also runs the script again whenever it has built it again.
    println!("cargo::rerun-if-changed=build.rs");
    Ok(ExitCode::SUCCESS)
}
