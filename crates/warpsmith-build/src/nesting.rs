//! Keeps builds that run inside other builds from going on without end.
//!
//! Building a kernel crate runs its build script and those of its dependencies, and any of them may
//! build a kernel crate in turn. Each cargo that we start is told which builds it is a part of.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use crate::Error;
use crate::inputs::in_build_script;
use crate::package::Package;

const VARIABLE: &str = "__WARPSMITH_OUTER_BUILDS";

/// The folder of the kernel crate, and the target directory, of each build around this one.
pub(crate) struct OuterBuilds(Vec<(PathBuf, PathBuf)>);

impl OuterBuilds {
    /// Fails if building `package` would lead back to the script that asks for it.
    pub(crate) fn check(package: &Package) -> Result<Self, Error> {
        let text = env::var(VARIABLE).unwrap_or_default();
        let outer = Self(serde_json::from_str(&text).unwrap_or_default());
        let dirs = outer.0.iter().map(|(dir, _)| dir);
        let mut cycle: Vec<_> = dirs.skip_while(|dir| **dir != package.dir).cloned().collect();
        let script = env::var_os("CARGO_MANIFEST_DIR").filter(|_| in_build_script());
        let script = script.and_then(|dir| fs::canonicalize(dir).ok());
        // The first turn of a cycle compiles the script's dependencies again, which takes a minute.
        // So the commonest mistake is caught before it.
        let is_certain =
            |dir: &PathBuf| package.always_built.contains(dir) && is_unconditional(dir);
        if cycle.is_empty() && !script.as_ref().is_some_and(is_certain) {
            return Ok(outer);
        }
        if cycle.is_empty() {
            cycle.push(package.dir.clone());
        }
        cycle.extend(script.filter(|dir| cycle.last() != Some(dir)));
        cycle.push(package.dir.clone());
        let steps: Vec<_> = cycle.iter().map(|dir| format!("`{}`", dir.display())).collect();
        Err(Error::Environment(format!(
            "this build script is part of a cycle: building the kernel crate in `{}` runs the \
             script, which builds that kernel crate again, without end\n\
             note: the cycle is {}\n\
             help: put the kernels in a crate of their own, which does not depend on the package \
             whose build script compiles it",
            package.dir.display(),
            steps.join(" -> ")
        )))
    }

    /// `wanted`, unless an outer build has locked that and is waiting for this one.
    pub(crate) fn free_target_dir(&self, mut wanted: PathBuf) -> PathBuf {
        while self.0.iter().any(|(_, taken)| *taken == wanted) {
            wanted.push("nested");
        }
        wanted
    }

    /// Tells `cargo`, which builds the crate in `dir`, of that build and of the outer ones.
    pub(crate) fn pass_on(&self, cargo: &mut Command, dir: &Path, target_dir: &Path) {
        let outer = self.0.iter().map(|(dir, target_dir)| (dir.as_path(), target_dir.as_path()));
        let all = outer.chain([(dir, target_dir)]);
        let all: Vec<_> = all.map(|(a, b)| (a.to_string_lossy(), b.to_string_lossy())).collect();
        cargo.env(VARIABLE, serde_json::json!(all).to_string());
    }
}

/// Whether the build script in `dir` plainly does the same in every build. One that has a branch
/// may skip the kernels when it is run for the GPU, and then there is no cycle.
fn is_unconditional(dir: &Path) -> bool {
    const BRANCHES: [&str; 9] =
        ["if", "else", "match", "while", "then", "cfg", "env", "mod", "include"];
    fs::read_to_string(dir.join("build.rs")).is_ok_and(|source| {
        let mut words = source.split(|c: char| !c.is_alphanumeric());
        source.contains("Builder::new(") && !words.any(|word| BRANCHES.contains(&word))
    })
}
