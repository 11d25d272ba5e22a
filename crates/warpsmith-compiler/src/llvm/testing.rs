//! Finds a libLLVM for this crate's own tests.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// Opens the library that `WARPSMITH_TEST_LLVM` names, or else the toolchain's.
pub(crate) fn open_for_tests() {
    super::open(&env::var_os("WARPSMITH_TEST_LLVM").map_or_else(toolchain_llvm, PathBuf::from))
        .unwrap();
}

fn toolchain_llvm() -> PathBuf {
    let rustc = env::var_os("RUSTC").unwrap_or("rustc".into());
    let sysroot = Command::new(rustc).arg("--print=sysroot").output().unwrap().stdout;
    let folder = Path::new(str::from_utf8(&sysroot).unwrap().trim()).join("lib");
    let mut files = fs::read_dir(folder).unwrap().map(|it| it.unwrap());
    files.find(|it| it.file_name().to_string_lossy().starts_with("libLLVM.so.")).unwrap().path()
}
