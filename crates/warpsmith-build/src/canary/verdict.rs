//! The canary's result, which is kept in the user's cache for each toolchain and compiler.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use warpsmith_job::Arch;

use super::checks::{CHECKS, Check, Outcome};
use crate::files::{digest, stamp, write_atomically};
use crate::sysroot::cache_dir;
use crate::toolchain::{self, Toolchain};
use crate::{Error, program};

/// What the canary found. A damaged file does not parse as one, and the canary then runs again.
#[derive(Serialize, Deserialize)]
pub(crate) struct Verdict {
    /// The toolchain's release and folder.
    toolchain: String,
    /// Each check that failed, and how.
    failures: Vec<String>,
}

impl Verdict {
    pub(super) fn new(toolchain: &Toolchain) -> Self {
        let toolchain = format!("Rust {}, in {},", toolchain.release(), toolchain.root.display());
        Self { toolchain, failures: Vec::new() }
    }

    pub(super) fn add(&mut self, check: &str, outcome: Outcome) {
        self.failures.extend(outcome.err().map(|why| format!("check `{check}` failed: {why}")));
    }

    /// Whether the canary has passed on this toolchain. It is an error if the canary has failed.
    pub(crate) fn has_passed(toolchain: &Toolchain) -> Result<bool, Error> {
        let file = file(toolchain, &CHECKS)?;
        Self::read(&file).map_or(Ok(false), |verdict| verdict.into_result(&file).map(|()| true))
    }

    pub(super) fn read(file: &Path) -> Option<Self> {
        serde_json::from_slice(&fs::read(file).ok()?).ok()
    }

    pub(super) fn write(&self, file: &Path) -> Result<(), Error> {
        write_atomically(file, &serde_json::json!(self).to_string())
    }

    /// The error for a failure, which says how to run the canary again if `file` keeps the verdict.
    pub(super) fn into_result(self, file: &Path) -> Result<(), Error> {
        if self.failures.is_empty() {
            return Ok(());
        }
        let mut why = format!("{} fails the canary\n\n", self.toolchain);
        why.extend(self.failures.iter().map(|failure| format!("{failure}\n")));
        if file.exists() {
            why += &format!("\nnote: to check it again, delete `{}`", file.display());
        }
        Err(Error::Toolchain(why))
    }
}

/// The verdict's place. Its name changes with anything that could change the verdict.
pub(super) fn file(toolchain: &Toolchain, checks: &[Check]) -> Result<PathBuf, Error> {
    let rustc = toolchain.root.join("bin/rustc");
    let programs = [rustc.as_path(), &toolchain.llvm].into_iter().filter(|file| file.exists());
    let key = digest((
        (&toolchain.version.short_version_string, stamp(programs)?),
        (program::ID, toolchain::rustflags(Arch::default())),
        Vec::from_iter(checks.iter().map(|check| (check.name, check.source))),
    ));
    Ok(cache_dir()?.join(format!("canary/{}-{key:016x}.json", toolchain.release())))
}

/// Waits for any other build that is running the canary, so that it runs only once.
pub(super) fn lock(file: &Path) -> Result<Option<File>, Error> {
    if Verdict::read(file).is_some() {
        return Ok(None);
    }
    let path = file.with_file_name("lock");
    let created = fs::create_dir_all(file.with_file_name("")).and_then(|()| File::create(&path));
    created.and_then(|lock| lock.lock().map(|()| Some(lock))).map_err(Error::io("lock", &path))
}
