//! Which releases of Rust are accepted, and which of those are known to work.

use rustc_version::{Channel, Version, VersionMeta};

/// The oldest release of Rust that builds kernels.
pub const OLDEST: &str = "1.95";

/// The minor versions of Rust that CI builds kernels with, from the oldest.
const TESTED: [u64; 2] = [95, 96];

/// The LLVM of those releases. The compiler cannot work with an older one.
const TESTED_LLVM: u64 = 22;

/// Returns the major version of rustc's LLVM, or says why this rustc is too old.
pub(super) fn accept(rustc: &VersionMeta) -> Result<u64, String> {
    let release = &rustc.semver;
    if *release < Version::new(1, TESTED[0], 0) {
        return Err(format!("is {release}"));
    }
    match rustc.llvm_version.as_ref().map(|llvm| llvm.major) {
        Some(major @ TESTED_LLVM..) => Ok(major),
        Some(major) => Err(format!("has LLVM {major}, and {TESTED_LLVM} or later is needed")),
        None => Err("does not use LLVM".to_owned()),
    }
}

/// Whether Warpsmith was tested with this rustc, or with another patch of the same release.
pub(super) fn is_tested(rustc: &VersionMeta) -> bool {
    rustc.channel == Channel::Stable
        && rustc.semver.major == 1
        && TESTED.contains(&rustc.semver.minor)
        && rustc.llvm_version.as_ref().is_some_and(|llvm| llvm.major == TESTED_LLVM)
}

#[test]
fn later_releases_are_accepted_and_only_known_ones_count_as_tested() {
    for (release, llvm, expected) in [
        ("1.94.1", "21.1.8", None),
        ("1.95.0-nightly", "22.1.0", None),
        ("1.95.0", "21.1.8", None),
        ("1.95.0", "22.1.2", Some(true)),
        ("1.96.1", "22.1.2", Some(true)),
        ("1.96.0", "23.1.0", Some(false)),
        ("1.96.0-beta.3", "22.1.2", Some(false)),
        ("1.97.0-nightly", "22.1.4", Some(false)),
        ("1.100.0", "23.1.0", Some(false)),
    ] {
        let text = format!(
            "rustc\ncommit-hash: unknown\ncommit-date: unknown\nhost: any\n\
             release: {release}\nLLVM version: {llvm}"
        );
        let rustc = rustc_version::version_meta_for(&text).unwrap();
        assert_eq!(accept(&rustc).ok().map(|_| is_tested(&rustc)), expected, "{release}, {llvm}");
    }
}
