//! What the builder needs from the operating system.
//!
//! Kernels build only on Linux. The builder still compiles elsewhere, so that a build there gets an
//! explanation, and so that one with `DOCS_RS` set can check the host's code.

use std::fs::Metadata;
use std::io;
#[cfg(unix)]
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::Path;

use tempfile::NamedTempFile;

use crate::Error;

/// Fails unless kernels can be built on `os`, which is named as in `std::env::consts::OS`.
pub(crate) fn check(os: &str) -> Result<(), Error> {
    if os == "linux" {
        return Ok(());
    }
    let linux = if os == "windows" { "WSL 2" } else { "a Linux virtual machine" };
    Err(Error::Environment(format!(
        "Warpsmith compiles kernels only on Linux, and this is {os}\n\
         note: the compiler loads the LLVM library that comes with Rust for Linux\n\
         help: build in {linux} or a container"
    )))
}

/// Creates a file in `dir` with the Unix permissions `mode`, less the umask, as any new file has.
pub(crate) fn temporary_file(dir: &Path, mode: u32) -> io::Result<NamedTempFile> {
    cfg_select! {
        unix => tempfile::Builder::new().permissions(PermissionsExt::from_mode(mode)).tempfile_in(dir),
        _ => {
            _ = mode;
            NamedTempFile::new_in(dir)
        }
    }
}

/// Whether the file's owner may run it.
pub(crate) fn is_executable(file: &Metadata) -> bool {
    cfg_select! {
        unix => file.mode() & 0o100 != 0,
        _ => file.is_file(),
    }
}

/// When the file or its attributes last changed. On Unix, no program can set this time.
pub(crate) fn change_time(file: &Metadata) -> impl std::hash::Hash {
    cfg_select! {
        unix => (file.ctime(), file.ctime_nsec()),
        _ => file.modified().ok(),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn another_system_is_told_what_it_needs() {
        let error = super::check("windows").unwrap_err().to_string();
        assert!(error.contains("only on Linux") && error.contains("WSL 2"), "{error}");
    }
}
