//! The runtime on whichever back end `WARPSMITH_DEVICE` selects, with PTX written for these tests.

mod drivers;
mod failures;
mod fixture;
mod footprint;
mod interop;
mod launches;
mod loading;
mod memory;
mod other_library;
mod streams;

use std::fmt::Debug;
use std::process::Command;
use std::{env, thread};

use warpsmith::Result;

#[track_caller]
fn assert_fails<T: Debug>(result: Result<T>, expected: &str) {
    let message = result.expect_err(expected).to_string();
    assert!(message.contains(expected), "`{expected}` is not in: {message}");
}

/// Runs the calling test again in a child process, where it runs `body`. The parent gets the
/// child's stdout and stderr.
fn in_child(vars: &[(&str, &str)], body: fn() -> Result<()>) -> Option<(String, String)> {
    const CHILD: &str = "WARPSMITH_TEST_CHILD";
    if env::var_os(CHILD).is_some() {
        body().unwrap();
        println!("the child finished");
        return None;
    }
    let mut command = Command::new(env::current_exe().unwrap());
    command.args([
        thread::current().name().unwrap(),
        "--exact",
        "--nocapture",
        "--include-ignored",
    ]);
    let output = command.env(CHILD, "1").envs(vars.iter().copied()).output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|b| String::from_utf8(b).unwrap());
    assert!(output.status.success() && stdout.contains("the child finished"), "{stdout}{stderr}");
    Some((stdout, stderr))
}

fn numbers(len: u32) -> Vec<u32> {
    (0..len).collect()
}

#[test]
fn handles_are_send_and_sync() {
    use warpsmith::*;
    fn check<T: Send + Sync>() {}
    check::<(Device, Stream, Event, Graph, Module, Error, Offsets, TextureObject<f32, 2>)>();
    check::<(Buffer<u8>, Buffer<u8, Pinned>, Slice<u8>, SliceMut<u8>, HostSliceMut<u8>)>();
    check::<(Kernel<(*mut u8,), Unsafe>, Launch<(warpsmith_device::Disjoint<u8>,), Safe>)>();
}
