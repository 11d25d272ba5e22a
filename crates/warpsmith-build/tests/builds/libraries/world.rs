//! A small world of crates: an `app` that uses a `library`, whose `kernels` need a `helper`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{self, Command};
use std::{env, fs};

use warpsmith_build::{Builder, Error};

use crate::fixture::{Fixture, script_running};

/// The build script of every crate that may be built for the GPU. It logs that it was.
const LOGGING_SCRIPT: &str = r#"fn main() {
    use std::io::Write;
    let var = |name| std::env::var(name).unwrap_or_default();
    println!("cargo::metadata=dir={}", var("CARGO_MANIFEST_DIR"));
    if var("TARGET").starts_with("nvptx") {
        let log = std::fs::File::options().create(true).append(true).open(var("GPU_LOG"));
        let [name, version, features] = ["PKG_NAME", "PKG_VERSION", "CFG_FEATURE"]
            .map(|key| std::env::var(format!("CARGO_{key}")).unwrap());
        log.unwrap().write_all(format!("{name} {version} [{features}]\n").as_bytes()).unwrap();
    }
}"#;

pub(super) struct World(pub(super) Fixture);

impl World {
    /// Makes a world in which the folder `vendor` stands in for the registry, and has two helpers.
    pub(super) fn new(name: &str) -> Self {
        let world = Self(Fixture::new(name, "", ""));
        fs::remove_file(world.path("Cargo.lock")).unwrap();
        world.helper("vendor/helper-old", "helper", "1.0.0");
        world.helper("vendor/helper", "helper", "1.1.0");
        world.helper("vendor/extra", "extra", "1.0.0");
        let config =
            "source.crates-io.replace-with = 'vendor'\nsource.vendor.directory = 'vendor'\n";
        world.0.write(".cargo/config.toml", config);
        world
    }

    pub(super) fn path(&self, name: &str) -> PathBuf {
        self.0.0.join(name)
    }

    pub(super) fn helper(&self, dir: &str, name: &str, version: &str) {
        self.package(dir, name, version, "[features]\nstd = []", LOGGING_SCRIPT);
    }

    /// Writes the library and its kernel crate into `dir`. `rest` ends the kernel crate's manifest.
    pub(super) fn library(&self, dir: &str, rest: &str) {
        let manifest = format!(
            "links = 'kernels'\n[features]\nfast = []\n[dependencies]\n\
             extra = {{ version = '1', optional = true }}\n{rest}"
        );
        self.package(&format!("{dir}/kernels"), "kernels", "0.1.0", &manifest, LOGGING_SCRIPT);
        let path = if dir == "vendor" { "" } else { ", path = '../kernels'" };
        let manifest = format!("[dependencies]\nkernels = {{ version = '=0.1.0'{path} }}");
        let script = script_running("libraries::world::script");
        self.package(&format!("{dir}/library"), "library", "0.1.0", &manifest, &script);
        let embeds = r#"pub const PTX: &str =
            include_str!(concat!(env!("OUT_DIR"), "/warpsmith/kernels.ptx"));"#;
        self.0.write(&format!("{dir}/library/src/lib.rs"), embeds);
    }

    /// Makes the world's root the app, with these dependencies. It prints the library's PTX.
    pub(super) fn app(&self, dependencies: &str) {
        let workspace = "[workspace]\nexclude = ['elsewhere']";
        self.0.package(".", "app", &format!("[dependencies]\n{dependencies}\n{workspace}"), "");
        self.0.write("src/main.rs", r#"fn main() { print!("{}", library::PTX) }"#);
    }

    fn package(&self, dir: &str, name: &str, version: &str, rest: &str, script: &str) {
        let package = format!("[package]\nname = '{name}'\nversion = '{version}'\n");
        self.0.write(&format!("{dir}/Cargo.toml"), &format!("{package}edition = '2024'\n{rest}"));
        self.0.write(&format!("{dir}/src/lib.rs"), "#![no_std]\n");
        self.0.write(&format!("{dir}/build.rs"), script);
        if dir.starts_with("vendor") {
            self.0.write(&format!("{dir}/.cargo-checksum.json"), r#"{"files":{}}"#);
        }
    }

    /// Makes the folder `name` a git repository, with all its files on the branch `fix/sums`.
    pub(super) fn commit(&self, name: &str) {
        for args in ["init --initial-branch=fix/sums", "add .", "commit --message=First"] {
            let mut git = Command::new("git");
            git.args(["-c", "user.name=Test", "-c", "user.email=test@localhost"]);
            self.built(git.args(args.split(' ')).current_dir(self.path(name)));
        }
    }

    /// Cargo in the world's root, with a home of its own.
    pub(super) fn cargo(&self, args: &[&str]) -> Command {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(args).current_dir(self.path("")).env("CARGO_HOME", self.path("home"));
        cargo.env("CARGO_TARGET_DIR", self.path("target")).env("GPU_LOG", self.path("log"));
        cargo
    }

    /// Runs `cargo`, and returns the crates that were newly built for the GPU.
    #[track_caller]
    pub(super) fn built(&self, cargo: &mut Command) -> Vec<String> {
        fs::write(self.path("log"), "").unwrap();
        let output = cargo.output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        let log = fs::read_to_string(self.path("log")).unwrap();
        let mut lines: Vec<_> = log.lines().map(String::from).collect();
        lines.sort();
        lines
    }

    /// Every file under the folder `name`, with its contents.
    pub(super) fn snapshot(&self, name: &str) -> BTreeMap<PathBuf, Vec<u8>> {
        let entries = walkdir::WalkDir::new(self.path(name)).into_iter().flatten();
        entries.filter_map(|it| Some((it.path().to_owned(), fs::read(it.path()).ok()?))).collect()
    }
}

/// The library's build script becomes this test. Run as a test, it has nothing to do.
#[test]
fn script() {
    let Some(kernels) = env::var_os("DEP_KERNELS_DIR") else { return };
    println!("cargo::rerun-if-env-changed=GPU_FEATURES");
    let features = env::var("GPU_FEATURES").unwrap_or("fast".into());
    match Builder::new(kernels).features([features]).embed() {
        // These crates go without `warpsmith-device`, to build quickly, and so get only this far.
        Err(Error::Kernel(why)) if why.contains("has no kernels") => {
            let dir = Path::new(&env::var_os("OUT_DIR").unwrap()).join("warpsmith");
            fs::create_dir_all(&dir).unwrap();
            fs::write(dir.join("kernels.ptx"), "compiled").unwrap();
        }
        result => result.unwrap(),
    }
    process::exit(0)
}
