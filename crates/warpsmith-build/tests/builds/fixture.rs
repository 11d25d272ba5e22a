//! Crates written for one test.

use std::fs;
use std::path::{Path, PathBuf};

use warpsmith_build::Builder;

/// The manifest lines that a kernel crate needs, ending inside `[dependencies]`.
pub(crate) const DEVICE: &str = concat!(
    "[dependencies]\nwarpsmith-device = { path = '",
    env!("CARGO_MANIFEST_DIR"),
    "/../warpsmith-device' }\n"
);

/// A workspace of its own, in a folder whose name has a space.
pub(crate) struct Fixture(pub(crate) PathBuf);

impl Fixture {
    /// A package called `kernels`, with `manifest` after its `[package]` table.
    pub(crate) fn new(test: &str, manifest: &str, lib: &str) -> Self {
        let fixture = Self(Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("builds {test}")));
        if fixture.0.exists() {
            fs::remove_dir_all(&fixture.0).unwrap();
        }
        fixture.package(".", "kernels", &format!("{manifest}\n[workspace]"), lib);
        // The versions that this workspace uses are already downloaded, and built.
        let lock = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../Cargo.lock");
        fs::copy(lock, fixture.0.join("Cargo.lock")).unwrap();
        fixture
    }

    pub(crate) fn package(&self, dir: &str, name: &str, manifest: &str, lib: &str) {
        let package = format!("[package]\nname = '{name}'\nversion = '0.1.0'\nedition = '2024'\n");
        self.write(&format!("{dir}/Cargo.toml"), &(package + manifest));
        self.write(&format!("{dir}/src/lib.rs"), lib);
    }

    /// Adds the program `app`, whose build script is the [test](script_running) of this name.
    pub(crate) fn app_that_prints_its_ptx(&self, test: &str) {
        self.package("app", "app", "[workspace]", "");
        self.write("app/build.rs", &script_running(test));
        let main = r#"fn main() {
            print!("{}", include_str!(concat!(env!("OUT_DIR"), "/warpsmith/kernels.ptx")))
        }"#;
        self.write("app/src/main.rs", main);
    }

    pub(crate) fn write(&self, file: &str, text: &str) {
        let path: PathBuf = self.0.join(file).components().collect();
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    pub(crate) fn builder(&self) -> Builder {
        Builder::new(&self.0).target_dir(shared_target_dir())
    }

    pub(crate) fn ptx(&self) -> String {
        self.builder().compile().unwrap().as_str().to_owned()
    }

    pub(crate) fn error(&self) -> String {
        self.builder().compile().unwrap_err().to_string()
    }
}

/// The one that this workspace's own build scripts use.
pub(crate) fn shared_target_dir() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).with_file_name("warpsmith")
}

/// A crate whose one kernel stores `value`, which a test then looks for in the PTX.
pub(crate) fn storing(value: &str) -> String {
    format!(
        "#![no_std]
use warpsmith_device::kernel;

#[kernel]
pub unsafe fn store(out: *mut u32) {{
    unsafe {{ *out = {value} }}
}}
"
    )
}

/// Linking the builder into a fixture's own script would mean compiling it all again. So that
/// script becomes `test`, which sees that it is a build script and acts as one.
pub(crate) fn script_running(test: &str) -> String {
    let this = std::env::current_exe().unwrap();
    format!(
        "use std::os::unix::process::CommandExt;
         fn main() {{
             let args = ['--exact', '{test}', '--nocapture', '--quiet'];
             panic!('{{}}', std::process::Command::new(THIS).args(args).exec());
         }}"
    )
    .replace('\'', "\"")
    .replace("THIS", &format!("{this:?}"))
}

#[track_caller]
pub(crate) fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no `{part}` in:\n{text}");
    }
}
