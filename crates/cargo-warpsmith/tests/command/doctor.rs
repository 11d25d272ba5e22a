//! `cargo warpsmith doctor`, with `--libcuda` to put a mock driver in front of it.

use std::process::Command;

use crate::{Scratch, expect};

/// A driver whose answers are in its environment.
const MOCK: &str = r#"
fn said(name: &str, usual: i32) -> i32 { std::env::var(name).map_or(usual, |v| v.parse().unwrap()) }
#[no_mangle] extern "C" fn cuInit(_: u32) -> i32 { said("INIT", 0) }
#[no_mangle] extern "C" fn cuDriverGetVersion(out: &mut i32) -> i32 { *out = said("VERSION", 12040); 0 }
#[no_mangle] extern "C" fn cuDeviceGetCount(out: &mut i32) -> i32 { *out = 1; 0 }
#[no_mangle] extern "C" fn cuDeviceGet(out: &mut i32, _: i32) -> i32 { *out = 0; 0 }
#[no_mangle] extern "C" fn cuDeviceGetName(out: &mut [u8; 5], _: i32, _: i32) -> i32 { *out = *b"Mock\0"; 0 }
#[no_mangle] extern "C" fn cuDeviceGetAttribute(out: &mut i32, which: i32, _: i32) -> i32 {
    *out = if which == 75 { said("MAJOR", 8) } else { 1 };
    0
}"#;

/// The command, as installed from a repository whose `warpsmith-libcuda` is the mock.
fn with_mock_source() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("source/src/lib.rs", MOCK);
    scratch.write(
        "source/Cargo.toml",
        "[package]\nname = 'warpsmith-libcuda'\nedition = '2021'
         [lib]\nname = 'cuda'\ncrate-type = ['cdylib', 'rlib']",
    );
    let script = "git init -q && git add . &&
                  id=$(git -c user.name=a -c user.email=a@localhost commit-tree -m a $(git write-tree)) &&
                  git update-ref HEAD $id && echo $id";
    let commit =
        expect(Command::new("sh").args(["-c", script]).current_dir(scratch.path("source")), 0, &[]);
    let url = scratch.path("source").to_str().unwrap().replace(' ', "%20");
    scratch.installed_from(&format!("git+file://{url}#{}", commit.lines().next().unwrap()))
}

#[test]
fn each_state_of_the_driver_has_its_advice() {
    let scratch = with_mock_source();
    let doctor = |variable: &str, value: &str| {
        let mut command =
            scratch.command(&["run", "--libcuda", "--exec", "bin/cargo-warpsmith", "doctor"]);
        command
            .env("XDG_CACHE_HOME", scratch.path("cache"))
            .env("CARGO_HOME", scratch.path("home"));
        command.env("WARPSMITH_RUST_SRC", scratch.path("library")).env(variable, value);
        command
    };
    for file in ["Cargo.toml", "Cargo.lock", "core/Cargo.toml", "std/Cargo.toml"] {
        scratch.write(&format!("library/{file}"), "");
    }
    expect(
        &mut doctor("INIT", "0"),
        0,
        &["once only", "ok      Rust 1.", "for CUDA 12.4", "Mock, sm_81"],
    );
    let again = expect(&mut doctor("INIT", "100"), 0, &["on the emulator", "CUDA_VISIBLE_DEVICES"]);
    assert!(!again.contains("once only") && !again.contains("Compiling"), "{again}");
    expect(&mut doctor("INIT", "34"), 0, &["stub", "install NVIDIA's driver"]);
    expect(&mut doctor("INIT", "803"), 1, &["cuInit gives error 803", "restart"]);
    expect(&mut doctor("VERSION", "11080"), 1, &["CUDA 11.8", "525 or later"]);
    expect(&mut doctor("MAJOR", "6"), 1, &["sm_61", "sm_75 is needed"]);
}

#[test]
fn a_missing_toolchain_or_rust_src_has_its_advice() {
    let scratch = Scratch::new();
    let doctor = || scratch.command(&["doctor"]);
    expect(doctor().env("RUSTC", "./absent"), 1, &["./absent", "rustup toolchain install 1.95"]);
    let unknown = ["WARPSMITH_TOOLCHAIN is `absent`", "rustup has not installed"];
    expect(doctor().env("WARPSMITH_TOOLCHAIN", "absent"), 1, &unknown);
    expect(doctor().env("WARPSMITH_RUST_SRC", "absent"), 1, &["rustup component add rust-src"]);
}
