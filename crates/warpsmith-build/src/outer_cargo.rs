//! Finds out how the cargo that runs this build script was started.
//!
//! Cargo tells a build script neither which workspace it is building nor that it is offline. A cargo
//! that the script starts needs both, so they are read from the parent process, in `/proc`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{env, fs};

use serde_json::Value;

use crate::command_line::CommandLine;
use crate::inputs::in_build_script;
use crate::toolchain::Toolchain;

/// The cargo that is waiting for this build script.
pub(crate) struct OuterCargo {
    /// The folder from which it found its configuration files.
    pub(crate) dir: PathBuf,
    /// A folder in the workspace that it builds. `cargo install` has none, unless it is given a path.
    project_dir: Option<PathBuf>,
    pub(crate) line: CommandLine,
}

impl OuterCargo {
    /// Returns `None` outside a build script, and under a build system that is not cargo.
    pub(crate) fn find(toolchain: &Toolchain) -> Option<Self> {
        let process = process_dir()?;
        let mut dir = fs::read_link(process.join("cwd")).ok()?;
        let words = fs::read(process.join("cmdline")).ok()?;
        let words = String::from_utf8_lossy(&words);
        let words = words.split_terminator('\0').skip(1).map(String::from).collect();
        let line = CommandLine::parse(words, aliases(toolchain, &dir));

        let is_install = line.subcommand == "install";
        let project_dir = match &line.manifest {
            Some(manifest) => dir.join(manifest).parent().map(Path::to_owned),
            None => Some(dir.clone()).filter(|_| !is_install),
        };
        // `cargo install` ignores the configuration files of the folder that it is started in.
        if is_install && line.config.is_empty() {
            dir = project_dir.clone().unwrap_or("/".into());
        }
        Some(Self { dir, project_dir, line })
    }

    /// The `--config` arguments that it was given. Paths in them start from [`Self::dir`].
    pub(crate) fn config_args(&self) -> Vec<String> {
        self.line.config.iter().map(|value| format!("--config={value}")).collect()
    }

    /// The root of the workspace that it builds.
    pub(crate) fn workspace_root(&self, toolchain: &Toolchain) -> Option<PathBuf> {
        workspace_root(toolchain, self.project_dir.as_ref()?)
    }
}

/// The folder in `/proc` of the cargo that runs this build script.
pub(crate) fn process_dir() -> Option<PathBuf> {
    let status = fs::read_to_string("/proc/self/status").ok().filter(|_| in_build_script())?;
    let parent = status.lines().find_map(|line| line.strip_prefix("PPid:"))?;
    let dir = Path::new("/proc").join(parent.trim());
    let program = fs::read_link(dir.join("exe")).ok()?;
    let cargo = env::var_os("CARGO").and_then(|path| fs::canonicalize(path).ok());
    (program.ends_with("cargo") || Some(program) == cargo).then_some(dir)
}

/// Whether the user has told cargo to stay off the network, by a flag, a variable or a file.
pub(crate) fn is_offline(toolchain: &Toolchain, outer: Option<&OuterCargo>) -> bool {
    let dir = outer.map_or(Path::new("."), |outer| &outer.dir);
    let args = outer.map(OuterCargo::config_args).unwrap_or_default();
    outer.is_some_and(|outer| outer.line.offline)
        || setting(toolchain, dir, &args, "net.offline") == Some(Value::Bool(true))
}

/// The root of the workspace in which a cargo that is started in `dir` would work.
pub(crate) fn workspace_root(toolchain: &Toolchain, dir: &Path) -> Option<PathBuf> {
    let output = toolchain.cargo(dir).args(["locate-project", "--workspace"]).output().ok()?;
    let answer: Value = serde_json::from_slice(&output.stdout).ok()?;
    Path::new(answer.get("root")?.as_str()?).parent()?.canonicalize().ok()
}

fn aliases(toolchain: &Toolchain, dir: &Path) -> BTreeMap<String, Vec<String>> {
    let Some(Value::Object(table)) = setting(toolchain, dir, &[], "alias") else {
        return BTreeMap::new();
    };
    let words = |alias| match alias {
        Value::String(text) => text.split_whitespace().map(String::from).collect(),
        list => serde_json::from_value(list).unwrap_or_default(),
    };
    table.into_iter().map(|(name, alias)| (name, words(alias))).collect()
}

/// Asks cargo for a value of its configuration, which it merges from many places.
fn setting(toolchain: &Toolchain, dir: &Path, config_args: &[String], key: &str) -> Option<Value> {
    let mut cargo = toolchain.cargo(dir);
    cargo.args(config_args).args(["-Zunstable-options", "config", "get", "--format=json-value"]);
    serde_json::from_slice(&cargo.arg(key).output().ok()?.stdout).ok()
}
