//! `cargo warpsmith new`.

use std::fs;

use cargo_metadata::{Dependency, MetadataCommand, Package};

use crate::{Scratch, expect};

/// Makes a project, and returns its host package as cargo reads it.
fn host(scratch: &Scratch, dir: &str) -> Package {
    expect(&mut scratch.command(&["new", "--", dir]), 0, &["cargo run"]);
    let workspace = MetadataCommand::new().current_dir(scratch.path(dir)).no_deps().exec().unwrap();
    workspace.root_package().unwrap().clone()
}

fn runtime(scratch: &Scratch) -> Dependency {
    host(scratch, "app").dependencies.into_iter().find(|used| used.name == "warpsmith").unwrap()
}

#[test]
fn the_project_depends_on_the_source_of_the_command() {
    let checkout = runtime(&Scratch::new()).path.unwrap();
    assert_eq!(
        checkout.join("../cargo-warpsmith").canonicalize_utf8().unwrap(),
        env!("CARGO_MANIFEST_DIR")
    );

    for (installed, wanted) in [
        ("git+file:///a%20b/c?branch=next#0123abcd", "git+file:///a%20b/c?rev=0123abcd"),
        ("sparse+https://example.com/index/", "sparse+https://example.com/index/"),
        ("registry+file:///index", "registry+file:///index"),
    ] {
        let dependency = runtime(&Scratch::new().installed_from(installed));
        assert_eq!(dependency.source.unwrap().repr, wanted);
    }

    let host = host(&Scratch::new(), "app");
    let workspace = MetadataCommand::new().no_deps().exec().unwrap();
    let mut all = workspace.packages.iter().flat_map(|package| &package.dependencies);
    let default = &all.find(|used| used.name == "anyhow").unwrap().source;
    let published = runtime(&Scratch::new().installed_from(&default.as_ref().unwrap().repr));
    assert_eq!((&published.source, published.registry), (default, None));
    assert!(published.req.matches(&host.version));
}

#[test]
fn the_kernels_are_in_the_one_crate_unless_a_flag_asks_for_their_own() {
    let scratch = Scratch::new();
    let host = host(&scratch, "one");
    assert_eq!((host.dependencies.len(), host.targets.len()), (1, 1));
    assert!(scratch.read("one/.cargo/config.toml").contains("embed-bitcode"));

    expect(&mut scratch.command(&["new", "--kernel-crate", "two"]), 0, &[]);
    let workspace =
        MetadataCommand::new().current_dir(scratch.path("two")).no_deps().exec().unwrap();
    assert_eq!(workspace.workspace_default_members.len(), 2);
}

#[test]
fn the_project_takes_any_toolchain_from_the_oldest_on() {
    let scratch = Scratch::new();
    assert_eq!(host(&scratch, "app").rust_version.unwrap().to_string(), "1.95.0");
    assert!(!scratch.path("app/rust-toolchain.toml").exists());
}

#[test]
fn any_folder_gives_a_name_that_cargo_takes() {
    let scratch = Scratch::new();
    for (dir, name) in [
        ("deep/er/My \"first\" GPU\\app", "my-first-gpu-app"),
        ("3d", "app-3d"),
        ("--", "app"),
        ("计算", "app"),
        ("kernels", "app-kernels"),
        ("build", "app-build"),
        ("warpsmith", "app-warpsmith"),
    ] {
        assert_eq!(host(&scratch, dir).name, name);
    }
}

#[test]
fn only_an_empty_folder_is_written_to() {
    let scratch = Scratch::new();
    scratch.write("clone/.git/HEAD", "");
    expect(scratch.command(&["new", "."]).current_dir(scratch.path("clone")), 0, &["`clone`"]);

    scratch.write("mine/build.rs", "mine");
    expect(&mut scratch.command(&["new", "mine"]), 1, &["`mine`", "not empty"]);
    expect(&mut scratch.command(&["new", "mine/build.rs"]), 1, &["Not a directory"]);
    assert_eq!(scratch.read("mine/build.rs"), "mine");
    assert_eq!(fs::read_dir(scratch.path("mine")).unwrap().count(), 1);
}
