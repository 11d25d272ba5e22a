//! The builder's only download of its own, as a build script makes it.

use std::process::Command;
use std::{env, fs};

use super::world::World;
use crate::fixture::assert_has;

#[test]
fn rust_src_is_downloaded_openly_and_never_when_cargo_is_offline() {
    let world = World::new("download");
    world.library("elsewhere", "");
    world.app("library.path = 'elsewhere/library'");
    // This stands in for micromamba, and logs that it was asked to install something.
    world.0.write("script", "#!/bin/sh\n[ $1 = --version ] || echo asked >>\"$GPU_LOG\"\n");
    // Another test's child could hold a file that this process wrote, which then could not be run.
    let install = ["-D", "script", "bin/micromamba"];
    world.built(Command::new("install").args(install).current_dir(world.path("")));
    let others = env::var_os("PATH").unwrap();
    let path = env::join_paths([world.path("bin")].into_iter().chain(env::split_paths(&others)));

    let sysroot = Command::new("rustc").arg("--print=sysroot").output().unwrap().stdout;
    let component = format!("{}/lib/rustlib/src", String::from_utf8_lossy(&sysroot).trim());
    if fs::exists(component).unwrap() {
        return eprintln!("skipped: this toolchain has `rust-src`, and so never downloads it");
    }
    for (flags, variable, expected, log) in [
        ("--offline", "false", "cargo is offline", ""),
        ("--config=net.offline=true", "false", "cargo is offline", ""),
        ("--color=never", "true", "cargo is offline", ""),
        ("--color=never", "false", "warning: library@0.1.0: Downloading `rust-src`", "asked\n"),
    ] {
        let mut cargo = world.cargo(&["check", flags]);
        cargo.env("PATH", path.as_ref().unwrap()).env("CARGO_NET_OFFLINE", variable);
        cargo.env("XDG_CACHE_HOME", world.path("cache")).env_remove("WARPSMITH_RUST_SRC");
        assert_has(&String::from_utf8_lossy(&cargo.output().unwrap().stderr), &[expected]);
        assert_eq!(fs::read_to_string(world.path("log")).unwrap(), log, "{flags}");
    }
}
