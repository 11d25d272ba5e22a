//! What cargo knows about the kernel crate.

use std::path::{Path, PathBuf};

use cargo_metadata::{Artifact, DependencyKind, MetadataCommand, Target};

use crate::Error;
use crate::files::{capture, text};
use crate::toolchain::Toolchain;

/// A package with a library.
pub(crate) struct Package {
    /// What selects it, after cargo's `--package`.
    pub(crate) spec: String,
    /// The folder of its `Cargo.toml`.
    pub(crate) dir: PathBuf,
    /// The library's name, as Rust code spells it.
    pub(crate) crate_name: String,
    /// Whether it was written for Rust CUDA.
    pub(crate) uses_cuda_std: bool,
    /// Its folder, and those of the packages that are built with it whatever the features and the
    /// target, as far as the manifests of its workspace show.
    pub(crate) always_built: Vec<PathBuf>,
    pub(crate) workspace_root: PathBuf,
    /// Where a plain `cargo build` of it would work.
    pub(crate) target_dir: PathBuf,
}

impl Package {
    /// Reads the package in `given`, without resolving its dependencies.
    pub(crate) fn read(toolchain: &Toolchain, given: &Path) -> Result<Self, Error> {
        let refuse = |reason: String| Error::NotAKernelCrate { dir: given.to_owned(), reason };
        let dir = crate::resolution::folder(given)?;
        let manifest = dir.join("Cargo.toml");

        let mut cargo = toolchain.cargo(&dir);
        let output = capture(cargo.args(["metadata", "--no-deps", "--format-version=1"]))?;
        if !output.status.success() {
            return Err(refuse(format!("cargo cannot read it\n\n{}", text(&output.stderr))));
        }
        let metadata = MetadataCommand::parse(text(&output.stdout))
            .map_err(|error| refuse(error.to_string()))?;

        let always_built = always_built(&metadata.packages, &dir);
        let mut packages = metadata.packages.into_iter();
        let package =
            packages.find(|package| package.manifest_path == manifest).ok_or_else(|| {
                refuse(
                    "it is a workspace with no package of its own; name a member's folder".into(),
                )
            })?;
        let library =
            package.targets.iter().find(|target| is_library(target)).ok_or_else(|| {
                let name = &package.name;
                refuse(format!(
                    "`{name}` has no library that a GPU can run; kernels go in the src/lib.rs of a \
                 `#![no_std]` crate"
                ))
            })?;
        Ok(Self {
            crate_name: library.name.replace('-', "_"),
            uses_cuda_std: package
                .dependencies
                .iter()
                .any(|used| used.name == "cuda_std" && used.kind == DependencyKind::Normal),
            spec: package.id.repr,
            dir,
            always_built,
            workspace_root: metadata.workspace_root.into(),
            target_dir: metadata.target_directory.into(),
        })
    }

    /// Whether `artifact` was built from this package.
    pub(crate) fn made(&self, artifact: &Artifact) -> bool {
        let dir = artifact.manifest_path.parent().and_then(|dir| dir.canonicalize().ok());
        dir.as_ref() == Some(&self.dir)
    }
}

fn always_built(packages: &[cargo_metadata::Package], dir: &Path) -> Vec<PathBuf> {
    let (mut found, mut pending) = (Vec::new(), vec![dir.to_owned()]);
    while let Some(dir) = pending.pop() {
        if found.contains(&dir) {
            continue;
        }
        let package = packages.iter().find(|it| it.manifest_path == dir.join("Cargo.toml"));
        let used = package.into_iter().flat_map(|package| &package.dependencies).filter(|used| {
            used.kind != DependencyKind::Development && !used.optional && used.target.is_none()
        });
        pending.extend(used.filter_map(|used| used.path.as_ref()?.canonicalize().ok()));
        found.push(dir);
    }
    found
}

/// Any declared crate type will do, since the build asks for an rlib in its place.
fn is_library(target: &Target) -> bool {
    target.is_lib()
        || target.is_rlib()
        || target.is_cdylib()
        || target.is_dylib()
        || target.is_staticlib()
}
