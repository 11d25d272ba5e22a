//! Writes an empty package whose only dependency is a library's kernel crate.

use std::fs;
use std::path::{Path, PathBuf};

use toml::{Table, Value};

use super::lock_file::{self, Locked};
use super::manifest::Manifest;
use super::project::{Project, is_fetched, path_value};
use crate::Error;
use crate::cargo::Report;
use crate::files::{digest, remove, write_atomically};
use crate::package::Package;

/// A workspace in `OUT_DIR`, with a copy of the lock file and the patches of the user's project.
///
/// Cargo keeps the versions in the copy, and drops the packages that the kernel crate does not need.
pub(super) struct Holder {
    pub(super) dir: PathBuf,
    /// What selects the kernel crate, after `--package`.
    pub(super) spec: String,
    /// The user's lock file, if the build may use no package that it lacks.
    binding_lock_file: Option<PathBuf>,
}

impl Holder {
    pub(super) fn write(
        out_dir: &Path,
        project: &Project,
        kernels: &Manifest,
        features: &[String],
    ) -> Result<Self, Error> {
        // Naming the crate's source, and not its folder, makes the crates beside it come from that
        // source too. Otherwise the build could hold two copies of `warpsmith-device`.
        let locked = locked_entry(project, kernels);
        let mut dependency =
            locked.and_then(Locked::dependency).map_or_else(|| by_path(&kernels.dir), Ok)?;
        // As on cargo's command line, one string may list several features.
        let features = features.iter().flat_map(|list| list.split([',', ' ']));
        let features: Vec<_> = features.filter(|name| !name.is_empty()).collect();
        dependency.insert("features".into(), features.into());

        let mut manifest = toml::toml! {
            package = { name = "warpsmith-holder", edition = "2024" }
            lib = { path = "empty.rs" }
            workspace = {}
        };
        manifest.extend(project.overrides()?);
        if project.is_packaging {
            patch_in_archives(&mut manifest, project, kernels)?;
        }
        let dependencies = Table::from_iter([(kernels.name.clone(), dependency.into())]);
        manifest.insert("dependencies".into(), dependencies.into());
        let manifest = manifest.to_string();

        let dir = out_dir.join(format!("warpsmith-holder-{:016x}", digest(&manifest)));
        write_atomically(&dir.join("Cargo.toml"), &manifest)?;
        write_atomically(&dir.join("empty.rs"), "")?;
        match &project.lock_file {
            Some(file) => {
                let text = fs::read_to_string(file).map_err(Error::io("read", file))?;
                write_atomically(&dir.join("Cargo.lock"), &text)?;
            }
            None => remove(&dir.join("Cargo.lock"))?,
        }
        let version = locked.map(|locked| &locked.version).or(kernels.version.as_ref());
        let spec = version.map_or(kernels.name.clone(), |it| format!("{}@{it}", kernels.name));
        let binding_lock_file = project.lock_file.clone().filter(|_| project.is_locked);
        Ok(Self { dir, spec, binding_lock_file })
    }

    /// Fails if cargo built another copy of the kernel crate, or went beyond a binding lock file.
    pub(super) fn verify(&self, package: &Package, report: &Report) -> Result<(), Error> {
        if !report.artifacts.iter().any(|artifact| package.made(artifact)) {
            return Err(Error::Environment(format!(
                "the build script names the kernel crate in `{}`, but the project's Cargo.lock \
                 leads to another copy of `{}`\n\
                 help: make the project depend on only one copy of that version",
                package.dir.display(),
                package.spec
            )));
        }
        let Some(file) = &self.binding_lock_file else { return Ok(()) };
        let (allowed, used) =
            (lock_file::read(file)?, lock_file::read(&self.dir.join("Cargo.lock"))?);
        match used.iter().find(|used| used.source.is_some() && !allowed.contains(used)) {
            None => Ok(()),
            Some(Locked { name, version, .. }) => Err(Error::Environment(format!(
                "`{}` needs `{name}@{version}` on the GPU, but `{}` lacks it and cargo was given \
                 `--locked` or `--frozen`\n\
                 help: the library must list the kernel crate under `[dependencies]`, with the \
                 features that its build script turns on",
                package.spec,
                file.display()
            ))),
        }
    }
}

/// The project's entry for a kernel crate that came from a registry or from git.
fn locked_entry<'a>(project: &'a Project, kernels: &Manifest) -> Option<&'a Locked> {
    let is_it = |locked: &&Locked| {
        let same_version = kernels.version.as_ref().is_none_or(|it| *it == locked.version);
        locked.name == kernels.name && same_version && locked.source.is_some()
    };
    project.packages.iter().find(is_it).filter(|_| is_fetched(&kernels.dir))
}

/// Lets the crates that are being published together find each other.
///
/// No registry has them yet. To verify them, cargo unpacks their archives side by side.
fn patch_in_archives(
    manifest: &mut Table,
    project: &Project,
    kernels: &Manifest,
) -> Result<(), Error> {
    let mut patches = Table::new();
    for Locked { name, version, .. } in project.packages.iter().filter(|it| it.source.is_none()) {
        let dir = kernels.dir.with_file_name(format!("{name}-{version}"));
        if dir.join(".cargo-ok").exists() {
            patches.insert(name.clone(), by_path(&dir)?.into());
        }
    }
    // These take the place of the workspace's patches, which cargo ignores when it verifies.
    manifest.remove("replace");
    let patches = Table::from_iter([("crates-io".into(), Value::from(patches))]);
    manifest.insert("patch".into(), patches.into());
    Ok(())
}

fn by_path(dir: &Path) -> Result<Table, Error> {
    Ok(Table::from_iter([("path".into(), path_value(dir)?)]))
}
