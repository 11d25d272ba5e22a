//! `cargo xtask bench --edit-times`: what an edit costs in a one-file program, and in the same as two crates.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::Result;

use super::ROUNDS;
use super::cost::Cost;

/// With the template's `saxpy`, these make 20.
const CORPUS_KERNELS: usize = 19;

/// The text that each edit changes, and what it puts there. Both leave that text in place for the next round.
const HOST_EDIT: [&str; 2] = ["launch(2.0", "launch(2.01"];
const KERNEL_EDIT: [&str; 2] = ["*y += a", "*y += a * 1.5"];

/// A project as `cargo warpsmith new` makes it, with more kernels.
struct Project {
    dir: PathBuf,
    kernels: &'static str,
}

impl Project {
    fn new(root: &Path, dir: PathBuf, has_kernel_crate: bool) -> Result<Self> {
        cargo_warpsmith::new_project(&dir, has_kernel_crate)?;
        let (kernels, device_crate, owner, path) = match has_kernel_crate {
            true => ("kernels/src/lib.rs", "warpsmith_device", "module", "kernels::"),
            false => ("src/main.rs", "warpsmith::gpu", "device", ""),
        };
        let corpus = root.join("bench/corpus/tuned/src");
        let lib = fs::read_to_string(corpus.join("lib.rs"))?;
        let names = lib.lines().filter_map(|line| line.strip_prefix("pub mod ")?.strip_suffix(';'));
        let (mut source, mut lookups) = (fs::read_to_string(dir.join(kernels))?, String::new());
        for name in names.take(CORPUS_KERNELS) {
            let text = fs::read_to_string(corpus.join(name).with_extension("rs"))?;
            source += &format!(
                "pub mod {name} {{\n{}}}\n",
                text.replace("warpsmith_device", device_crate)
            );
            lookups += &format!("{owner}.get({path}{name}::{name})?;\n");
        }
        fs::write(dir.join(kernels), source)?;
        let project = Self { dir, kernels };
        project.edit("src/main.rs", ["    println!", &format!("{lookups}println!")])?;
        Ok(project)
    }

    fn edit(&self, file: &str, [old, new]: [&str; 2]) -> Result<()> {
        let file = self.dir.join(file);
        Ok(fs::write(&file, fs::read_to_string(&file)?.replacen(old, new, 1))?)
    }

    /// The two projects share their dependencies' builds, so both have the flag that the one needs.
    fn build(&self, profile: &str) -> Result<Cost> {
        let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
        cargo.current_dir(&self.dir).env("RUSTFLAGS", "-Cembed-bitcode=yes");
        cargo.env("CARGO_TARGET_DIR", self.dir.with_file_name("target"));
        Cost::of(cargo.args(["build", "--profile", profile]))
    }

    /// The cost of a build after each kind of edit.
    fn round(&self, profile: &str) -> Result<[Cost; 2]> {
        self.edit("src/main.rs", HOST_EDIT)?;
        let host = self.build(profile)?;
        self.edit(self.kernels, KERNEL_EDIT)?;
        Ok([host, self.build(profile)?])
    }
}

/// Prints the figures as Markdown.
pub(crate) fn report(root: &Path) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let one = Project::new(root, scratch.path().join("one"), false)?;
    let two = Project::new(root, scratch.path().join("two"), true)?;
    let mut out = io::stdout();
    writeln!(
        out,
        "| Seconds, median of {ROUNDS} | One file | Two crates | Difference |\n|---|--:|--:|--:|"
    )?;
    for profile in ["dev", "release"] {
        one.build(profile)?;
        two.build(profile)?;
        let rounds = (0..ROUNDS).map(|_| Ok([one.round(profile)?, two.round(profile)?]));
        let rounds = rounds.collect::<Result<Vec<_>>>()?;
        for (edit, name) in ["host code", "one kernel"].into_iter().enumerate() {
            let [one, two] =
                [0, 1].map(|it| Cost::median(rounds.iter().map(|round| round[it][edit])).seconds);
            writeln!(
                out,
                "| Edit {name}, `{profile}` profile | {one:.2} | {two:.2} | {:+.2} |",
                one - two
            )?;
        }
    }
    Ok(())
}
