//! A copy of the repository to edit and build in, with a target folder of its own.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

use anyhow::{Context, Result, ensure};

use super::cost::Cost;

const KERNELS: &str = "bench/kernels";

pub(super) struct Checkout(PathBuf);

impl Checkout {
    pub(super) fn copy(root: &Path, to: PathBuf) -> Result<Self> {
        copy_sources(root, &to).with_context(|| format!("cannot copy {}", root.display()))?;
        Ok(Self(to))
    }

    fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.current_dir(&self.0).env("CARGO_TARGET_DIR", self.0.join("target"));
        command
    }

    /// Compiles the benchmark's kernel crate, as `cargo xtask ptx` does.
    pub(super) fn build(&self) -> Result<Cost> {
        let mut xtask = self.command(env::current_exe()?);
        xtask.env("CARGO_MANIFEST_DIR", self.0.join("xtask"));
        Cost::of(xtask.args(["ptx", KERNELS, "-o", "kernels.ptx"]))
    }

    /// The output of the last build.
    pub(super) fn ptx(&self) -> Result<String> {
        Ok(fs::read_to_string(self.0.join("kernels.ptx"))?)
    }

    pub(super) fn cargo_check(&self) -> Result<Cost> {
        let mut cargo = self.command(env::var_os("CARGO").unwrap_or("cargo".into()));
        Cost::of(cargo.args(["check", "-p", "bench-kernels"]))
    }

    /// Changes a constant in one kernel, and builds.
    pub(super) fn edit_and_build(&self) -> Result<Cost> {
        let file = self.0.join(KERNELS).join("src/stencil.rs");
        let (old, source) = (self.ptx()?, fs::read_to_string(&file)?);
        fs::write(file, source.replacen(".0 * centre", "1.0 * centre", 1))?;
        let cost = self.build()?;
        ensure!(self.ptx()? != old, "the edit of stencil.rs did not change the PTX");
        Ok(cost)
    }

    /// Adds a comment at the top of every kernel's file, and builds.
    pub(super) fn move_lines_and_build(&self) -> Result<Cost> {
        let old = self.ptx()?;
        for name in self.kernels()? {
            let file = self.0.join(KERNELS).join(format!("src/{name}.rs"));
            fs::write(&file, format!("// One more line.\n{}", fs::read_to_string(&file)?))?;
        }
        let cost = self.build()?;
        ensure!(self.ptx()? != old, "the lines in the PTX did not move");
        Ok(cost)
    }

    /// Makes `source` the whole of the kernel crate, and builds.
    pub(super) fn replace_and_build(&self, source: &str) -> Result<Cost> {
        fs::write(self.0.join(KERNELS).join("src/lib.rs"), source)?;
        self.build()
    }

    /// Gives the kernel crate `factor` times its kernels, each in a source file of its own.
    pub(super) fn multiply(&self, factor: usize) -> Result<()> {
        let src = self.0.join(KERNELS).join("src");
        let (names, mut lib) = (self.kernels()?, fs::read_to_string(src.join("lib.rs"))?);
        for (copy, name) in (1..factor).flat_map(|copy| names.iter().map(move |name| (copy, name)))
        {
            fs::copy(src.join(format!("{name}.rs")), src.join(format!("{name}_{copy}.rs")))?;
            writeln!(lib, "pub mod {name}_{copy};")?;
        }
        Ok(fs::write(src.join("lib.rs"), lib)?)
    }

    /// The kernel crate's modules, each of which has one kernel and a twin of its name.
    pub(super) fn kernels(&self) -> Result<Vec<String>> {
        let lib = fs::read_to_string(self.0.join(KERNELS).join("src/lib.rs"))?;
        let names = lib.lines().filter_map(|line| line.strip_prefix("pub mod ")?.strip_suffix(';'));
        Ok(names.map(Into::into).collect())
    }

    /// Compiles the twins as one file, which is the fastest way: nvcc reads its headers once.
    pub(super) fn nvcc(&self) -> Result<Cost> {
        let mut all = String::new();
        for name in self.kernels()? {
            writeln!(all, "namespace {name}_twin {{\n#include \"bench/twins/{name}.cu\"\n}}")?;
        }
        fs::write(self.0.join("twins.cu"), all)?;
        let mut nvcc = self.command(env::var_os("NVCC").unwrap_or("nvcc".into()));
        Cost::of(nvcc.args(["-O3", "-ptx", "twins.cu", "-o", "twins.ptx"]))
            .context("the twins need nvcc, on the PATH or named in NVCC")
    }
}

/// Leaves out hidden files, links, and the folders that cargo has tagged as its caches.
fn copy_sources(from: &Path, to: &Path) -> io::Result<()> {
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        let (name, path, kind) = (entry.file_name(), entry.path(), entry.file_type()?);
        if name.as_encoded_bytes().starts_with(b".") || to.starts_with(&path) {
            continue;
        }
        if kind.is_file() {
            fs::copy(path, to.join(name))?;
        } else if kind.is_dir() && !path.join("CACHEDIR.TAG").exists() {
            copy_sources(&path, &to.join(name))?;
        }
    }
    Ok(())
}
