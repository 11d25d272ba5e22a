//! `cargo warpsmith build`.

use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{fs, thread};

use crate::{Scratch, expect};

/// A new project in `app`, which shares this workspace's versions and intermediate files.
fn project() -> Scratch {
    let scratch = Scratch::new();
    expect(&mut scratch.command(&["new", "--kernel-crate", "app"]), 0, &[]);
    let lock = concat!(env!("CARGO_MANIFEST_DIR"), "/../../Cargo.lock");
    fs::copy(lock, scratch.path("app/Cargo.lock")).unwrap();
    let shared = Path::new(env!("CARGO_TARGET_TMPDIR")).with_file_name("warpsmith");
    fs::create_dir_all(&shared).and(fs::create_dir(scratch.path("app/target"))).unwrap();
    std::os::unix::fs::symlink(shared, scratch.path("app/target/warpsmith")).unwrap();
    scratch
}

fn build(scratch: &Scratch, args: &[&str]) -> Command {
    let mut command = scratch.command(&["build"]);
    command.args(args).current_dir(scratch.path("app"));
    command.env_remove("CARGO_TARGET_DIR").env_remove("CARGO_BUILD_TARGET_DIR");
    command
}

#[test]
fn it_finds_the_kernel_crate_and_writes_ptx_ir_and_a_report() {
    let scratch = project();
    expect(&mut build(&scratch, &["--report"]), 0, &["kernels::saxpy", "src/lib.rs:11"]);
    assert!(scratch.read("app/target/ptx/kernels.ptx").contains(".entry saxpy("));

    expect(&mut build(&scratch, &["kernels/src", "--emit", "llvm-ir"]), 0, &["kernels.ll"]);
    assert!(scratch.read("app/target/ptx/kernels.ll").contains("ptx_kernel void @saxpy("));

    expect(&mut build(&scratch, &["--arch", "sm_1"]), 1, &["sm_1", "sm_75"]);
    expect(&mut build(&scratch, &["absent"]), 1, &["`absent`", "No such file"]);
    scratch.write("app/kernels/src/lib.rs", "#![no_std]\npub fn one() -> u32 { 1.0 }");
    expect(&mut build(&scratch, &[]), 1, &["mismatched types", "kernels/src/lib.rs:2"]);
    assert!(scratch.read("app/target/ptx/kernels.ptx").contains(".entry saxpy("));
}

#[test]
fn builds_survive_being_killed_and_running_together() {
    let scratch = project();
    let source = scratch.read("app/kernels/src/lib.rs");
    let edit = |name: &str| scratch.write("app/kernels/src/lib.rs", &source.replace("saxpy", name));
    expect(&mut build(&scratch, &["-o", "out.ptx"]), 0, &[]);

    for millis in [60, 150, 250, 400] {
        edit(&format!("edit_{millis}"));
        let mut command = build(&scratch, &["-o", "out.ptx"]);
        let mut child = command.process_group(0).stderr(Stdio::null()).spawn().unwrap();
        thread::sleep(Duration::from_millis(millis));
        // Until it is waited for, the child keeps its group's number from being reused.
        let kill = format!("kill -KILL -{}", child.id());
        expect(Command::new("sh").args(["-c", &kill]), 0, &[]);
        child.wait().unwrap();
        let left = scratch.read("app/out.ptx");
        assert!(left.contains(".entry ") && left.trim_end().ends_with(['}', '"']), "{left}");
    }

    edit("last");
    thread::scope(|threads| {
        for _ in 0..3 {
            threads.spawn(|| {
                expect(&mut build(&scratch, &["-o", "out.ptx"]), 0, &[]);
                assert!(scratch.read("app/out.ptx").contains(".entry last("));
            });
        }
    });
}
