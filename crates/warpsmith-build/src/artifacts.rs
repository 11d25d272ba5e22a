//! Finds damage in what cargo built for a kernel crate.
//!
//! Cargo builds a crate again if one of its files is missing, but never looks inside them. So each
//! crate's files get a [`Seal`] when cargo makes them, and are deleted if they no longer match it.

use std::fs::File;
use std::path::{Path, PathBuf};

use cargo_metadata::Artifact;

use crate::Error;
use crate::files::{digest, remove};
use crate::inputs::is_local;
use crate::layout::dep_info;
use crate::seal::{Check, Seal};

/// Waits for other builds in `target_dir`. Without this lock, one build could see a file that
/// another's cargo has just replaced and that is not yet sealed, and delete it as damaged.
pub(crate) fn lock(target_dir: &Path) -> Result<File, Error> {
    let path = target_dir.join("seals.lock");
    let locked = File::create(&path).and_then(|file| file.lock().map(|()| file));
    locked.map_err(Error::io("lock", path))
}

/// Seals those of the `artifacts` that cargo has just made.
pub(crate) fn seal_new(artifacts: &[Artifact]) -> Result<(), Error> {
    artifacts.iter().filter(|it| !it.fresh).try_for_each(|it| seal(it)?.write())
}

/// Deletes those of the `artifacts` that are damaged, and says whether there were any.
pub(crate) fn discard_damaged(artifacts: &[Artifact], check: Check) -> Result<bool, Error> {
    let mut damaged = artifacts.iter().map(seal).collect::<Result<Vec<_>, _>>()?;
    damaged.retain(|seal| !seal.is_intact(check));
    damaged.iter().flat_map(|seal| &seal.files).try_for_each(|file| remove(file))?;
    Ok(!damaged.is_empty())
}

fn seal(artifact: &Artifact) -> Result<Seal, Error> {
    let dep_info = dep_info(artifact)?;
    let last = &artifact.filenames[artifact.filenames.len() - 1];
    // Cargo reports a build script and the kernel crate's rlib by copies, which it makes again from
    // the originals.
    let original = |file: &cargo_metadata::camino::Utf8PathBuf| -> PathBuf {
        if artifact.target.is_custom_build() {
            dep_info.with_extension("")
        } else if file.parent() == last.parent() {
            file.into()
        } else {
            last.with_extension(file.extension().unwrap_or_default()).into()
        }
    };
    let files = artifact.filenames.iter().map(original).chain([dep_info.clone()]).collect();
    // Cargo may report the files of one workspace's `kernels` crate as fresh for another's. Each
    // has a seal of its own, which the other's files do not match, so they are built again.
    let kind = match is_local(&artifact.package_id) {
        true => format!("{:016x}.seal", digest(&artifact.manifest_path)),
        false => "seal".to_owned(),
    };
    Ok(Seal { path: dep_info.with_extension(kind), files })
}
