//! The canary, on mock toolchains: the real one behind a script that claims a later release, and
//! that may tamper with how rustc builds the canary's crates.

use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use warpsmith_build::Builder;
use warpsmith_build::internal::{Installation, cache_dir};

use crate::fixture::{DEVICE, Fixture, assert_has, shared_target_dir, storing};

/// Only the builder hears the claim. Its cargo sets `RUSTC_ICE`, and would otherwise start afresh.
const RUSTC: &str = r#"#!/bin/bash
if [[ $1 == -vV && -z $RUSTC_ICE ]]; then
  "@REAL@" -vV | sed 's/^release: .*/release: 1.999.0/'
  exit
fi
if [[ $1 == canary.rs ]]; then
  @TAMPER@
fi
exec "@REAL@" "$@"
"#;

const TEST: &str = "canary::a_later_release_is_checked_once_and_then_used";
const CHECKING: &str = "Checking Rust 1.999.0";

/// A kernel crate, with a mock toolchain in its folder.
struct Mock(Fixture);

impl Mock {
    /// `tamper` is a line of shell, which may change rustc's arguments or the canary's source.
    fn new(test: &str, tamper: &str) -> Self {
        let mock = Self(Fixture::new(test, DEVICE, &storing("616263646")));
        // This builds the sysroot, which the mock shares. There is no `rust-src` of its release.
        mock.0.ptx();
        let real = Installation::find().unwrap().root();
        let rustc = RUSTC.replace("@REAL@", real.join("bin/rustc").to_str().unwrap());
        mock.0.write("rustc", &rustc.replace("@TAMPER@", tamper));
        // Another test's child could inherit a script that is still open for writing, which would
        // then refuse to run. A copy made by `install` was never open in this process.
        let install = Command::new("install")
            .args(["-D", "rustc", "rust/bin/rustc"])
            .current_dir(&mock.0.0)
            .status();
        assert!(install.unwrap().success());
        for part in ["bin/cargo", "lib"] {
            symlink(real.join(part), mock.root().join(part)).unwrap();
        }
        mock
    }

    fn root(&self) -> PathBuf {
        self.0.0.join("rust")
    }

    /// Builds the crate in a process of its own, and returns all that it printed.
    fn build(&self) -> String {
        let output = Command::new(env::current_exe().unwrap())
            .args(["--exact", TEST, "--nocapture"])
            .envs([("CANARY_TEST_CRATE", &self.0.0), ("WARPSMITH_TOOLCHAIN", &self.root())])
            .output()
            .unwrap();
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
    }

    fn verdicts(&self) -> Vec<PathBuf> {
        let files = fs::read_dir(cache_dir().unwrap().join("canary")).into_iter().flatten();
        let root = self.root().display().to_string();
        let is_ours = |file: &PathBuf| fs::read_to_string(file).is_ok_and(|it| it.contains(&root));
        files.flatten().map(|file| file.path()).filter(is_ours).collect()
    }
}

impl Drop for Mock {
    fn drop(&mut self) {
        self.verdicts().iter().for_each(|file| _ = fs::remove_file(file));
    }
}

fn build_as_child(dir: &Path) {
    match Builder::new(dir).target_dir(shared_target_dir()).compile() {
        Ok(ptx) => println!("{}", ptx.as_str()),
        Err(error) => println!("{error}"),
    }
    println!("doctor: {:?}", Installation::find().unwrap().describe());
}

#[test]
fn a_later_release_is_checked_once_and_then_used() {
    if let Some(dir) = env::var_os("CANARY_TEST_CRATE") {
        return build_as_child(dir.as_ref());
    }
    let mock = Mock::new("canary passes", ":");
    assert_has(&mock.build(), &[CHECKING, "616263646", "has passed the canary"]);
    let again = mock.build();
    assert!(again.contains("616263646") && !again.contains(CHECKING), "{again}");

    fs::write(&mock.verdicts()[0], "{\"toolch").unwrap();
    assert_has(&mock.build(), &[CHECKING, "616263646"]);
}

#[test]
fn each_check_can_fail_and_the_failure_is_kept() {
    let tamper = r#"set -- "${@/-JumpThreading/+JumpThreading}" -Zlocation-detail=file,column
        sed -i -e 's/thread::rank() < 5/true/' -e 's/alloc::vec!.*/[0; 1];/; /values.push/d' \
            -e 's/out.set(\[top.*/out.set([table[0], 0]);/' canary.rs"#;
    let mock = Mock::new("canary fails", tamper);
    let expected = [
        "Rust 1.999.0, in",
        "check `mir-passes` failed: rustc made 2 calls",
        "check `panic` failed: the panic does not record its place, canary.rs:7:9",
        "check `divergent-barrier` failed: a barrier that only some threads reach was accepted",
        "check `allocation` failed: a `Vec` does not call `malloc`",
        "check `workarounds` failed: `narrow-indices` leaves a faulty form in `byte_indices`",
        "set WARPSMITH_TOOLCHAIN",
        "doctor: Err(",
    ];
    for is_first in [true, false] {
        let printed = mock.build();
        assert_has(&printed, &expected);
        assert_eq!(printed.contains(CHECKING), is_first, "{printed}");
        assert!(!printed.contains("616263646"), "{printed}");
    }
}

#[test]
fn a_renamed_pass_or_a_garbled_message_fails_and_a_broken_run_is_not_kept() {
    let tamper = r#"set -- "${@/+GVN/+Renamed}"; sed -i 's/#9x/#9o/' canary.rs
        grep -Eq 'safe fn between|panic!' canary.rs || { echo 'the disk is full' >&2; exit 1; }"#;
    let mock = Mock::new("canary breaks", tamper);
    let expected = [
        "MIR pass `Renamed` is unknown",
        "check `panic` failed: the message was read as",
        "check `allocation` failed",
        "the disk is full",
    ];
    assert_has(&mock.build(), &expected);
    assert_eq!(mock.verdicts(), [] as [PathBuf; 0]);
}

#[test]
fn a_later_release_that_refuses_the_device_crate_is_blamed() {
    let mock = Mock::new("canary device", ":");
    let manifest = "[dependencies]\nwarpsmith-device.path = 'device'\n[workspace]";
    mock.0.package(".", "kernels", manifest, "#![no_std]");
    mock.0.package("device", "warpsmith-device", "", "#![no_std]\n#![feature(since_removed)]");
    let expected = ["Rust 1.999.0 cannot build", "since_removed", "set WARPSMITH_TOOLCHAIN"];
    assert_has(&mock.build(), &expected);
}
