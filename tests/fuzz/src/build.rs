//! Builds generated programs twice: to PTX, and into a native program that prints their results.

use std::fs::{self, File, TryLockError};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, io};

use anyhow::{Context, Result, ensure};
use serde::de::DeserializeOwned;
use warpsmith_build::Builder;

use crate::barriers;
use crate::bundle::{Bundle, Records};
use crate::kind::Kind;

const VALUES_MAIN: &str = "use differential_case::native::{Coverage, print_records};

fn main() -> std::io::Result<()> {
    print_records(&programs::programs::GROUP, Coverage::Sample(64))
}
";
const INDICES_MAIN: &str = "fn main() -> std::io::Result<()> {
    differential_case::native::grid::print_records(programs::PROGRAMS)
}
";

/// A package in the target directory, whose source is replaced for each batch.
pub(crate) struct Workshop {
    dir: PathBuf,
    /// Keeps another run from replacing the source between the two builds.
    _lock: File,
}

impl Workshop {
    pub(crate) fn open() -> Result<Self> {
        let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").canonicalize();
        let root = root.context("generating programs needs the source that this was built from")?;
        let program = env::current_exe()?;
        let all = program.ancestors().nth(2).context("no target directory")?.join("fuzz");
        let (dir, lock) = claim(&all)?;

        // A JSON string is also a TOML string.
        let path = |relative| serde_json::to_string(&root.join(relative));
        let (case, device) = (path("tests/differential/case")?, path("crates/warpsmith-device")?);
        let manifest = format!(
            r#"[workspace]

[package]
name = "programs"
edition = "2024"

[dependencies]
differential-case.path = {case}

[target.'cfg(target_arch = "nvptx64")'.dependencies]
warpsmith-device.path = {device}

[profile.dev]
debug = false
debug-assertions = false
overflow-checks = false
incremental = false
codegen-units = 1
"#
        );
        fs::write(dir.join("Cargo.toml"), manifest)?;
        fs::copy(root.join("Cargo.lock"), dir.join("Cargo.lock"))?;
        Ok(Self { dir, _lock: lock })
    }

    pub(crate) fn build(&self, kind: Kind, seeds: Range<u64>) -> Result<Bundle> {
        self.write(&kind.source(seeds.clone()))?;
        let (records, ptx) = match kind {
            Kind::Values => (Records::Values(self.run_natively(VALUES_MAIN)?), self.compile()?),
            Kind::Indices => (Records::Indices(self.run_natively(INDICES_MAIN)?), self.compile()?),
            Kind::Barriers => {
                let (ptx, records) = barriers::build(self, seeds)?;
                (Records::Barriers(records), ptx)
            }
        };
        Ok(Bundle { ptx, records })
    }

    /// Replaces the source of the package's library.
    pub(crate) fn write(&self, source: &str) -> io::Result<()> {
        fs::write(self.dir.join("src/lib.rs"), source)
    }

    pub(crate) fn compile(&self) -> Result<String, warpsmith_build::Error> {
        let ptx = Builder::new(&self.dir).target_dir(self.dir.join("gpu")).compile()?;
        Ok(ptx.as_str().to_owned())
    }

    /// Unoptimised, so that the reference shares few of LLVM's passes with the kernel.
    fn run_natively<Record: DeserializeOwned>(&self, main: &str) -> Result<Vec<Record>> {
        fs::write(self.dir.join("src/main.rs"), main)?;
        let output = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()))
            .args(["run", "--quiet", "--target-dir", "native"])
            .current_dir(&self.dir)
            .output()
            .context("cannot run cargo")?;
        let errors = String::from_utf8_lossy(&output.stderr);
        ensure!(output.status.success(), "the native side fails\n{errors}");
        Ok(serde_json::from_slice(&output.stdout)?)
    }
}

/// Locks the first numbered folder in `all` that no other job is using.
fn claim(all: &Path) -> Result<(PathBuf, File)> {
    let mut number = 0;
    loop {
        let dir = all.join(number.to_string());
        fs::create_dir_all(dir.join("src"))?;
        let lock = File::create(dir.join("lock"))?;
        match lock.try_lock() {
            Ok(()) => return Ok((dir, lock)),
            Err(TryLockError::WouldBlock) => number += 1,
            Err(TryLockError::Error(error)) => return Err(error.into()),
        }
    }
}
