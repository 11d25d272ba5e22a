//! `cargo xtask ptx`, and the builder's errors that need an environment of their own.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

const KERNELS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../gpu-kernels");

/// A folder for the output and for whatever else a test makes.
struct Scratch(TempDir);

impl Scratch {
    fn new() -> Self {
        Self(TempDir::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn xtask(&self) -> Command {
        let mut xtask = Command::new(env!("CARGO_BIN_EXE_xtask"));
        xtask.args(["ptx", KERNELS, "-o"]).arg(self.path("new folder/out.ptx"));
        xtask
    }

    /// `xtask` with an empty cache and a `rustc` of `release`, whose toolchain has cargo, LLVM and
    /// nothing more. The PATH leads to neither micromamba nor rustup.
    fn xtask_with_bare_toolchain(&self, release: &str) -> Command {
        let real = Path::new(env!("CARGO"));
        let version = format!(
            "rustc {release}\ncommit-hash: unknown\ncommit-date: unknown\nhost: any\n\
             release: {release}\nLLVM version: 22.1.0"
        );
        let script =
            format!("#!/bin/sh\ncase $1 in -vV) echo '{version}';; *) echo \"${{0%/*}}\";; esac\n");
        for dir in ["bin", "lib"] {
            fs::create_dir(self.path(dir)).unwrap();
        }
        symlink(real, self.path("bin/cargo")).unwrap();
        symlink(real.with_file_name("rustc"), self.path("bin/rustc")).unwrap();
        fs::write(self.path("lib/libLLVM.so.22.1"), "").unwrap();
        // Another test's child could inherit a script that is still open for writing, which would
        // then refuse to run. A copy made by `cp` was never open in this process.
        fs::write(self.path("script"), script).unwrap();
        fs::set_permissions(self.path("script"), fs::Permissions::from_mode(0o755)).unwrap();
        let copy = Command::new("cp").args([self.path("script"), self.path("rustc")]).status();
        assert!(copy.unwrap().success());

        let mut xtask = self.xtask();
        xtask.env("RUSTC", self.path("rustc")).env("PATH", self.path("bin"));
        xtask.env("XDG_CACHE_HOME", self.path("cache")).env_remove("WARPSMITH_RUST_SRC");
        xtask.env_remove("WARPSMITH_TOOLCHAIN");
        xtask
    }

    #[track_caller]
    fn assert_fails(&self, xtask: &mut Command, parts: &[&str]) {
        let output = xtask.output().unwrap();
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(1), "{stderr}");
        assert!(parts.iter().all(|part| stderr.contains(part)), "not all of {parts:?} in {stderr}");
        assert!(!self.path("new folder").exists());
    }
}

#[test]
fn writes_the_ptx_and_nothing_beside_it() {
    let scratch = Scratch::new();
    let output = scratch.xtask().output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let ptx = fs::read_to_string(scratch.path("new folder/out.ptx")).unwrap();
    assert!(ptx.contains(".target sm_75") && ptx.contains(".entry vec_add("), "{ptx}");
    assert_eq!(fs::read_dir(scratch.path("new folder")).unwrap().count(), 1);
}

#[test]
fn a_bad_arch_is_refused() {
    let scratch = Scratch::new();
    scratch.assert_fails(scratch.xtask().args(["--arch", "sm_1"]), &["sm_1", "sm_75"]);
}

/// The builder's own tests cannot check this: its package has a build script, so they get `OUT_DIR`.
#[test]
fn embedding_is_refused_outside_a_build_script() {
    let error = warpsmith_build::Builder::new(KERNELS).embed().unwrap_err().to_string();
    assert!(error.contains("is for build scripts"), "{error}");
}

#[test]
fn the_wrong_toolchain_is_refused() {
    let scratch = Scratch::new();
    let parts = ["needs Rust 1.95 or later", "is 1.88.0", "WARPSMITH_TOOLCHAIN"];
    scratch.assert_fails(&mut scratch.xtask_with_bare_toolchain("1.88.0"), &parts);
}

#[test]
fn missing_rust_src_says_how_to_get_it() {
    let scratch = Scratch::new();
    let mut xtask = scratch.xtask_with_bare_toolchain("1.95.0");
    // As an interrupted build leaves it.
    let leftovers = scratch.path("cache/warpsmith/scratch");
    fs::create_dir_all(leftovers.join("sysroot")).unwrap();

    let parts = ["Preparing the GPU sysroot", "no `rust-src`", "rustup component add rust-src"];
    scratch.assert_fails(&mut xtask, &parts);
    assert!(!leftovers.exists());
}

#[test]
fn a_wrong_rust_src_variable_is_not_passed_over() {
    let scratch = Scratch::new();
    let parts = ["WARPSMITH_RUST_SRC is `no such folder`", "rustup component add rust-src"];
    scratch.assert_fails(scratch.xtask().env("WARPSMITH_RUST_SRC", "no such folder"), &parts);
}
