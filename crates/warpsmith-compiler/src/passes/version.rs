//! Without this, a module declares the least PTX version of its architecture, and the driver refuses
//! inline assembly that came later: FP8 `mma` needs 8.4, for example. Declaring the latest version
//! instead would shut out every driver but the newest.

use warpsmith_ptx::{Version, requirements};

use crate::Arch;

/// Raises the `.version` of LLVM's output to the least that has all of its instructions.
pub(crate) fn run(ptx: &str, arch: Arch) -> String {
    let least = arch.ptx_version();
    let needed = requirements(ptx, arch.target()).map(|it| it.version).fold(least, Version::max);
    ptx.replacen(&format!("\n.version {least}\n"), &format!("\n.version {needed}\n"), 1)
}

/// The version that a module's `header` declares.
pub(crate) fn declared(header: &str) -> Option<Version> {
    header.lines().find_map(|line| Version::from_name(line.strip_prefix(".version ")?))
}
