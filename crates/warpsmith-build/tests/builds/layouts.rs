//! What the builder relies on in cargo: the layouts of its build folder, and how it tells crates
//! apart.

use std::process::{self, Command};
use std::{env, fs};

use warpsmith_build::{Builder, Error};

use crate::fixture::{DEVICE, Fixture, assert_has, shared_target_dir, storing};

const TEST: &str = "layouts::a_build_script_works_in_the_new_layout";

#[test]
fn a_build_script_works_in_the_new_layout() {
    if env::var("CARGO_PKG_NAME").is_ok_and(|name| name == "app") {
        let target_dir = shared_target_dir().with_file_name("warpsmith-new-layout");
        Builder::new("..").target_dir(target_dir).embed().unwrap();
        process::exit(0);
    }

    let manifest = format!("{DEVICE}helper = {{ path = 'helper' }}");
    let fixture = Fixture::new("new layout", &manifest, &storing("helper::VALUE"));
    let helper = "#![no_std]\npub const VALUE: u32 = include!(concat!(env!(\"OUT_DIR\"), \"/n\"));";
    fixture.package("helper", "helper", "[lib]\ncrate-type = ['cdylib', 'rlib']", helper);
    fixture.write(
        "helper/build.rs",
        r#"fn main() {
            println!("cargo::rerun-if-changed=../n.txt");
            std::fs::copy("../n.txt", std::env::var("OUT_DIR").unwrap() + "/n").unwrap();
        }"#,
    );
    fixture.app_that_prints_its_ptx(TEST);

    // The second value arrives only if the builder has found what the helper's script printed.
    for value in ["515253", "545556"] {
        fixture.write("n.txt", value);
        let output = Command::new(env!("CARGO"))
            .current_dir(fixture.0.join("app"))
            .args(["run", "--target-dir", "target"])
            .envs([("RUSTC_BOOTSTRAP", "1"), ("CARGO_UNSTABLE_BUILD_DIR_NEW_LAYOUT", "true")])
            .output()
            .unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        assert_has(&String::from_utf8_lossy(&output.stdout), &[value]);
    }
    let built = "warpsmith-new-layout/nvptx64-nvidia-cuda/warpsmith/build/helper";
    assert!(fs::exists(shared_target_dir().with_file_name(built)).unwrap());
}

/// Cargo knows both packages as `kernels` at the root of a workspace, and both workspaces hold the
/// target directory, so nothing in cargo's hash tells them apart.
#[test]
fn a_crate_is_never_taken_for_its_namesake_in_another_workspace() {
    let fixture = Fixture::new("namesakes", "", "#![no_std]");
    fixture.package("inner", "kernels", "[workspace]", "#![no_std]\ncompile_error!(\"inner\");");
    let error = |dir: &str| {
        let builder = Builder::new(fixture.0.join(dir)).target_dir(fixture.0.join("inner/target"));
        builder.compile().unwrap_err()
    };
    assert_has(&error(".").to_string(), &["no kernels"]);
    assert!(matches!(error("inner"), Error::Rust(why) if why.contains("error: inner")));
}
