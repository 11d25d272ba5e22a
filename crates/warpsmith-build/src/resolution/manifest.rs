//! Reads a kernel crate's manifest without cargo.
//!
//! Cargo refuses to describe a crate in a vendor folder, because the crate lies under a workspace of
//! which it is no member.

use std::fs;
use std::path::{Path, PathBuf};

use toml::{Table, Value};

use crate::Error;
use crate::package::Package;

/// What building a library's kernel crate needs to know of it.
pub(super) struct Manifest {
    pub(super) dir: PathBuf,
    pub(super) name: String,
    /// This is `None` where the version comes from a workspace.
    pub(super) version: Option<String>,
    crate_name: String,
    uses_cuda_std: bool,
}

impl Manifest {
    /// Reads the `Cargo.toml` in `dir`, which [`folder`] gave.
    pub(super) fn read(dir: &Path) -> Result<Self, Error> {
        let table = read_toml(&dir.join("Cargo.toml"))?;
        let text = |section: &str, key: &str| table.get(section)?.get(key)?.as_str();
        let name = text("package", "name").ok_or_else(|| Error::NotAKernelCrate {
            dir: dir.to_owned(),
            reason: "it is a workspace with no package of its own; name a member's folder".into(),
        })?;
        let targets = table.get("target").and_then(Value::as_table).into_iter();
        let sections = targets.flat_map(Table::values).map(|target| target.get("dependencies"));
        let sections = sections.chain([table.get("dependencies")]).flatten();
        let uses_cuda_std = sections.filter_map(Value::as_table).flatten().any(|(key, used)| {
            used.get("package").and_then(Value::as_str).unwrap_or(key) == "cuda_std"
        });
        Ok(Self {
            dir: dir.to_owned(),
            name: name.to_owned(),
            version: text("package", "version").map(String::from),
            crate_name: text("lib", "name").unwrap_or(name).replace('-', "_"),
            uses_cuda_std,
        })
    }

    /// Describes the crate as one that cargo knows as `spec`, and builds in `target_dir`.
    pub(super) fn package(&self, spec: String, target_dir: PathBuf) -> Package {
        Package {
            spec,
            dir: self.dir.clone(),
            crate_name: self.crate_name.clone(),
            uses_cuda_std: self.uses_cuda_std,
            always_built: vec![self.dir.clone()],
            workspace_root: self.dir.clone(),
            target_dir,
        }
    }
}

/// The name of the library in `given`, as Rust code spells it.
pub(crate) fn crate_name(given: &Path) -> Result<String, Error> {
    Ok(Manifest::read(&folder(given)?)?.crate_name)
}

/// The real path of `given`, which must hold a `Cargo.toml`.
pub(crate) fn folder(given: &Path) -> Result<PathBuf, Error> {
    let refuse = |reason: String| Error::NotAKernelCrate { dir: given.to_owned(), reason };
    let dir = given.canonicalize().map_err(|error| refuse(error.to_string()))?;
    if !dir.join("Cargo.toml").is_file() {
        return Err(refuse("it is not a folder with a Cargo.toml".into()));
    }
    Ok(dir)
}

pub(super) fn read_toml(path: &Path) -> Result<Table, Error> {
    let text = fs::read_to_string(path).map_err(Error::io("read", path))?;
    text.parse().map_err(|error| Error::io("read", path)(std::io::Error::other(error)))
}
