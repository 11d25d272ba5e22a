//! Finds the files of a build that cargo does not report, in either layout of its build folder.
//!
//! | File | Old layout | New layout |
//! |---|---|---|
//! | A library or macro | `deps/` | `build/PACKAGE/HASH/out/` |
//! | A build script | `build/PACKAGE-HASH/` | `build/PACKAGE/HASH/out/` |
//! | A script's `OUT_DIR` | `build/PACKAGE-HASH/out/` | `build/PACKAGE/HASH/out/` |
//! | What a script printed | `build/PACKAGE-HASH/output` | `build/PACKAGE/HASH/run/stdout` |

use std::path::{Path, PathBuf};
use std::{env, fs};

use cargo_metadata::{Artifact, BuildScript};

use crate::Error;
use crate::inputs::in_build_script;

/// The dep-info file, in which rustc listed what it read for `artifact`.
///
/// It is an error if the artifact's path has no hash, since cargo would then take the crate's build
/// for one architecture to be its build for another.
pub(crate) fn dep_info(artifact: &Artifact) -> Result<PathBuf, Error> {
    let find = || {
        // The last file is the rmeta if there is one, which unlike the rlib is never a renamed copy.
        let file = artifact.filenames.last()?;
        let dir = file.parent()?;
        if artifact.target.is_custom_build() {
            // A script has its folder to itself, and its name there depends on cargo's release.
            let mut files = fs::read_dir(dir).ok()?.flatten().map(|entry| entry.path());
            return files.find(|file| file.extension().is_some_and(|kind| kind == "d"));
        }
        let name = file.file_stem()?.strip_prefix("lib")?;
        let has_hash = name.contains('-') || dir.ends_with("out");
        has_hash.then(|| dir.join(format!("{name}.d")).into())
    };
    find().ok_or_else(|| {
        let name = &artifact.target.name;
        Error::Toolchain(format!("its cargo keeps the files of `{name}` in an unknown layout"))
    })
}

/// The file in which cargo keeps what a build script printed.
pub(crate) fn script_output(script: &BuildScript) -> PathBuf {
    let new = script.out_dir.with_file_name("run/stdout");
    if new.exists() { new } else { script.out_dir.with_file_name("output") }.into()
}

/// The target directory of the cargo that is running this build script, if one is.
///
/// Cargo does not pass it on, and `--target-dir` leaves no other trace than `OUT_DIR`, which is
/// under `TARGET_DIR/[TRIPLE/]PROFILE/build`.
pub(crate) fn outer_target_dir() -> Option<PathBuf> {
    let out_dir = PathBuf::from(env::var_os("OUT_DIR").filter(|_| in_build_script())?);
    let build = out_dir.ancestors().find(|dir| dir.ends_with("build"));
    let Some(dir) = build.and_then(|build| build.ancestors().nth(2)) else { return Some(out_dir) };
    let is_triple = dir.file_name() == env::var_os("TARGET").as_deref();
    Some(Path::to_owned(if is_triple { dir.parent()? } else { dir }))
}
